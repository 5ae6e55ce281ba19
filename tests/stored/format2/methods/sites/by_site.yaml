# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
# risk = 1 / (1 + exp(-sum of coefficient * term))
# That is then put through `adjust`, and then `to_risk`: 1 / (1 + exp(-intercept - slope * it)).
format: 2
name: by_site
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
to_risk:
  of: log odds
  intercept: 2.5966762290108303e-05
  slope: 0.9939858733806277
coefficients:
  intercept: -0.9193174489708111
  x0: 1.1109250837261395
  x1: -0.005107316833053335
  sex: 1.0401530319070513
  stage=II: -0.09276725519419586
  stage=III: 1.136123594979475
  grade: -0.007066788996265854
