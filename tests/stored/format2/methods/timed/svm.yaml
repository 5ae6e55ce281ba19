# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
format: 2
name: svm
outcome: status
horizons:
- 100.0
- 300.0
unit: days
simulated: true
scale: risk
id: id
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
recalibration:
- - -0.93686083218426
  - 1.046073656642763
  - 0.011766428095956178
- - -0.4593366710609939
  - 0.5237696980329765
  - 0.03165700311919049
learner: arrays
sha256:
  .npz: 763e8f2b6091f371e21e95ab1d3dbe256ecaaac067b52285e9c553148fc2c1b6
