# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
format: 2
name: learner
outcome: y
simulated: true
scale: risk
id: id
variables:
  x0:
    type: continuous
  x1:
    type: continuous
  stage:
    type: categorical
    levels:
    - I
    - II
    - III
seen:
  x0:
  - -4.0
  - 4.0
  x1:
  - -4.0
  - 3.0
predictors:
- x0
- x1
- stage
fill:
  x0: -0.1245
  x1: -0.008
  stage: I
recalibration:
- - -0.06627784127275799
  - 0.8349479996115747
  - 0.04066666666666667
learner: arrays
sha256:
  .npz: 85489d2e4604dc97d54e7d2c91c2d03aa5b05e8d37c8e65d29a9d45ce85578d1
