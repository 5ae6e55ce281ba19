# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
# risk = 1 / (1 + exp(-sum of coefficient * term))
# A risk is at least that of any earlier horizon.
format: 2
name: firth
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
by_horizon:
- intercept: -4.233005854628125
  x0: 0.7061331300453005
  x1: 0.27401016437121967
  sex: 0.4584378380126476
  stage=II: 1.2183756384026172
  stage=III: 2.2469707950822353
  grade: 0.11377363072360147
- intercept: -1.4551943944111074
  x0: 0.37970629140011153
  x1: 0.011668229380227196
  sex: 0.06166881000669319
  stage=II: 0.5734228082027143
  stage=III: 1.804569975272374
  grade: -0.022849657356490558
