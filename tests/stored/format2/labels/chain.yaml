# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
format: 2
name: chain
outcome: 2 labels
simulated: true
scale: risk
id: id
labels:
- y
- rival
label_thresholds:
- 0.5
- 0.5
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
learner: arrays
sha256:
  .npz: c4ac9acdc56a7c2341941e8c6a3ad49156d1151664456acaed07d2085d3510ff
