# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
format: 2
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
- - -0.1645968107278511
  - 0.2618901253617403
  - 0.04416666666666667
learner: arrays
sha256:
  .npz: 8408f9f008dd4fad844850a069af35907f4548d6558583cf3c581da9083ba453
