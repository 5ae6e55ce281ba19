# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
# risk = 1 / (1 + exp(-sum of coefficient * term))
format: 2
name: lasso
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
  x0: -0.135
  x1: 0.005
  sex: 0.0
  stage: II
  grade: 6.0
coefficients:
  intercept: -0.6285262359618429
  x0: 0.7816413052990531
  x1: 0.0
  sex: 0.5612844394684993
  stage=II: 0.0
  stage=III: 0.6388111754176986
  grade: 0.0
