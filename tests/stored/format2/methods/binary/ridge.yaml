# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
# risk = 1 / (1 + exp(-sum of coefficient * term))
format: 2
name: ridge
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
  intercept: -0.5546807033348796
  x0: 0.7292861698162886
  x1: -0.01215347157242352
  sex: 0.6797035793897988
  stage=II: -0.17363848504125184
  stage=III: 0.6718641078465681
  grade: -0.013408648652690749
