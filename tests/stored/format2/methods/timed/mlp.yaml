# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
format: 2
name: mlp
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
- - -0.6737262631267718
  - 0.7176955295371106
  - 0.011740412979351038
- - -0.18587636545700725
  - 0.42881040668976683
  - 0.0311427799080983
learner: arrays
sha256:
  .npz: 4fe079a693dff05adf58e7cc7706332525b800529d3819d3005e05a81a9bfa05
