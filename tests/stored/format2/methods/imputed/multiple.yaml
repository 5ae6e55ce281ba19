# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
# risk = 1 / (1 + exp(-sum of coefficient * term))
format: 2
name: multiple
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
  intercept: -0.9015840064694155
  x0: 1.1021471320481144
  x1: -0.01020172551803265
  sex: 1.0553357698787758
  stage=II: -0.0967348409895595
  stage=III: 1.131819775512785
  grade: -0.010741762646069254
expected:
  variables:
  - x0
  - x1
  - sex
  - stage
  - grade
  means: [-0.12999999999999995, -0.160175, 0.4583333333333333, 0.375, 0.3333333333333332, 6.248750000000001]
  yes_no: [false, false, true, true, true, false]
  covariance:
  - [0.851976666666667, -0.04540808333333333, -0.014416666666666666, 0.019749999999999997, -0.036250000000000004, -0.08966666666666664]
  - [-0.04540808333333333, 0.784413386041667, 0.011967708333333337, 0.02536562500000001, -0.023095833333333333, 0.33088103125000007]
  - [-0.014416666666666666, 0.011967708333333337, 0.24826388888888892, 0.01979166666666667, -0.044444444444444384, -0.13609375]
  - [0.019749999999999997, 0.02536562500000001, 0.01979166666666667, 0.234375, -0.12500000000000003, 0.020885416666666667]
  - [-0.036250000000000004, -0.023095833333333333, -0.044444444444444384, -0.12500000000000003, 0.22222222222222182, -0.1416666666666668]
  - [-0.08966666666666664, 0.33088103125000007, -0.13609375, 0.020885416666666667, -0.1416666666666668, 10.53854010416665]
