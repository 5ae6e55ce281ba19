# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
# risk = 1 / (1 + exp(-sum of coefficient * term))
format: 2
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
  intercept: -0.7109525805023577
  sex: 0.8123847534767344
  stage=II: -0.07986270699071982
  stage=III: 0.794305066725103
  grade: -0.02329679518512058
sha256:
  .donors.npy: 411b7bf243eb141a0e6e6abc91ece51560178e817a661dd650ad5ccce3f741b4
