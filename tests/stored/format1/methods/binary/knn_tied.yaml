# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product.
format: 1
name: knn_tied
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
recalibration:
- - -0.1647303986972345
  - 0.23017783312708737
  - 0.04416666666666667
learner: skops
