# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
# risk = 1 / (1 + exp(-sum of coefficient * term))
format: 2
name: no_skill
outcome: y
simulated: true
scale: risk
id: id
variables: {}
predictors: []
coefficients:
  intercept: -0.23440070583884434
