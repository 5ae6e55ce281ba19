# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
# risk = 1 / (1 + exp(-sum of coefficient * term))
# A risk is at least that of any earlier horizon.
format: 2
name: published
outcome: status
horizons:
- 100.0
- 300.0
unit: days
simulated: true
scale: risk
id: id
variables:
  published.x0:
    label: x0
    type: continuous
  x0:
    type: continuous
derive:
  published.x0: '"x0"'
seen:
  published.x0:
  - -3.0
  - 3.0
predictors:
- published.x0
fill:
  published.x0: -0.135
by_horizon:
- intercept: -2.0492716706994347
  published.x0: 0.5536183511008951
- intercept: -0.7284862853242576
  published.x0: 0.28076069703924655
