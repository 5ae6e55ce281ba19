# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
# risk = 1 / (1 + exp(-sum of coefficient * term))
format: 2
name: m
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
knots:
  x0:
  - -1.3417
  - -0.1245
  - 1.0884
coefficients:
  intercept: -0.6555314668198944
  x0: 0.8524317060563088
  x0': -0.09477667765731751
  x1: 0.024097601634128357
  stage=II: 0.4425934216998561
  stage=III: 0.7049869733093184
