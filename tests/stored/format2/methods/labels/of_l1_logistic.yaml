# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
format: 2
name: of_l1_logistic
outcome: 4 labels
simulated: true
scale: risk
id: id
labels:
- y
- b
- c
- d
label_thresholds:
- 0.5
- 0.5
- 0.5
- 0.5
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
links:
- - -0.1060278326141732
  - 0.667759630900195
- - 0.05249013526627871
  - 0.6911627830622132
- - -0.11116730427738797
  - 0.6611383513198978
- - -0.0989994820078078
  - 0.01
learner: arrays
sha256:
  .npz: 90a8651e79f7bc58fe4eae486b529be1918a2caa161c836f4f388be2f2a79e54
