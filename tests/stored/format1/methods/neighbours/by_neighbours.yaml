# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product.
# risk = 1 / (1 + exp(-sum of coefficient * term))
format: 1
name: by_neighbours
outcome: y
simulated: true
scale: risk
id: id
variables:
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
  grade:
  - 0.0
  - 14.0
predictors:
- sex
- stage
- grade
fill:
  sex: 0.0
  stage: II
  grade: 6.0
neighbours:
- sex
- stage
- grade
coefficients:
  intercept: -0.7589904525645005
  sex: 0.8187627702684551
  stage=II: -0.07634855959417154
  stage=III: 0.7991330802986041
  grade: -0.016158142333402962
