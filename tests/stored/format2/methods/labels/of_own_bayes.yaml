# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
format: 2
name: of_own_bayes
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
- - -0.19060465050491399
  - 0.3990462767019665
- - 0.060116647442874926
  - 0.5736116552677903
- - -0.1610515042461415
  - 0.4172030256097033
- - -0.09951387783977952
  - 0.01
learner: arrays
versions:
  scikit-learn: 1.9.1
  skops: 0.16.0
  numpy: 2.5.5
  scipy: 1.18.1
  xgboost-cpu: 3.4.1
sha256:
  .npz: 5e13649ccbcf16b643602fc550ce7a6cb74da695d8c980706a549c0b261c78e8
  .skops: 52756c79c1cbf565f5aea72cb92baa3a52d052a0511e1db41de3a79c78e207ce
