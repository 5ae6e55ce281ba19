# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
format: 2
name: own_bayes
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
learner: arrays
versions:
  scikit-learn: 1.9.1
  skops: 0.16.0
  numpy: 2.5.5
  scipy: 1.18.1
  xgboost-cpu: 3.4.1
sha256:
  .npz: b6ecbdc68fde30ef420b2b16aba9bffb59c24e9614f3bc4d8499aa3f7ea211e8
  .skops: c7b9db6b3417db64bfd40d954dac511790ff017c3d346f972223fafa483652f3
