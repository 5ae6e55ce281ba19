# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
# risk = 1 / (1 + exp(-sum of coefficient * term))
# A risk is at least that of any earlier horizon.
format: 2
name: logistic
outcome: status
horizons:
- 100.0
- 300.0
unit: days
simulated: true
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
by_horizon:
- intercept: -4.9264336538275435
  x0: 0.7815576540455909
  x1: 0.31823909040631315
  sex: 0.5181436138863094
  stage=II: 1.5681257298039306
  stage=III: 2.7327417200321658
  grade: 0.12715873848828402
- intercept: -1.5742820298175053
  x0: 0.4089834721846507
  x1: -0.004946733555365346
  sex: 0.08516336129229651
  stage=II: 0.6276088891784477
  stage=III: 1.9753894038919229
  grade: -0.026627237861817126
