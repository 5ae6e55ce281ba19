# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
format: 2
name: of_extra_trees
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
- - -0.1333051061610367
  - 0.4356699028217005
- - -0.023148129831653888
  - 1.045521419188272
- - -0.29903209000734576
  - 0.01
- - -0.04424078687154482
  - 0.4640785016102398
learner: arrays
sha256:
  .npz: 901e7f1afb99a1c38bac01f504a3cfa04211359e55a3d92f60f2d89ee648239b
