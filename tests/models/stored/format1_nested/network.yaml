# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product.
format: 1
name: network
outcome: y
simulated: true
scale: risk
variables:
  a:
    type: continuous
  b:
    type: continuous
seen:
  a:
  - -4.0
  - 3.0
  b:
  - -3.0
  - 4.0
predictors:
- a
- b
learner: skops
