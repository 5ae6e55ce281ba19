# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
format: 2
name: of_random_forest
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
- - -0.1392653115627009
  - 0.5144020289014029
- - 0.0241337942934495
  - 0.45515960905579994
- - -0.2995221215255632
  - 0.01
- - -0.029416024214838188
  - 0.529944359374995
learner: arrays
sha256:
  .npz: 186d9f2267a5a3cd7fb1a42e9aba18491b2d0430fcf14bf96a864b40128e53a3
