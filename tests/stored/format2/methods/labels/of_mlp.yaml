# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
format: 2
name: of_mlp
outcome: 4 labels
simulated: true
scale: risk
id: id
labels:
- y
- b
- c
- d
label_thresholds:
- 0.5
- 0.5
- 0.5
- 0.5
variables:
  x0:
    type: continuous
  x1:
    type: continuous
  sex:
    type: binary
  stage:
    type: categorical
    levels:
    - I
    - II
    - III
  grade:
    type: continuous
seen:
  x0:
  - -3.0
  - 3.0
  x1:
  - -3.6
  - 2.7
  grade:
  - 0.0
  - 14.0
predictors:
- x0
- x1
- sex
- stage
- grade
fill:
  x0: -0.135
  x1: 0.005
  sex: 0.0
  stage: II
  grade: 6.0
links:
- - -0.2353225711719632
  - 0.01
- - 0.06696045927685171
  - 0.34855101351709367
- - -0.2967562802651037
  - 0.06762881222451274
- - -0.10130187351260767
  - 0.01
learner: arrays
sha256:
  .npz: a140bc38f50bcd920007b7a273e35cdfa2d3fa11af2e550fb3d0c5e97a7e783e
