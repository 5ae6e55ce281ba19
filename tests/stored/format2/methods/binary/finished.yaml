# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
# That is then put through `adjust`, and then `to_risk`: 1 / (1 + exp(-intercept - slope * it)).
format: 2
name: finished
outcome: y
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
  grade: 6.0
  x0: -0.135
  x1: 0.005
  sex: 0.0
  stage: II
adjust: score * grade
to_risk:
  of: score
  intercept: -0.2541557728366913
  slope: 0.007182636090613297
learner: arrays
sha256:
  .npz: f467ef85ebb1665374be9c31693a9b89c59e9da721b53dae11d2c2aaa36f0f79
