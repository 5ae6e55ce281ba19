# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
# risk = 1 / (1 + exp(-sum of coefficient * term))
# A risk is at least that of any earlier horizon.
format: 2
name: logistic
outcome: status
horizons:
- 100.0
- 300.0
unit: days
simulated: true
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
by_horizon:
- intercept: -4.924936411253981
  x0: 0.7803910103736535
  x1: 0.314927513936484
  sex: 0.5174034137462418
  stage=II: 1.570785193964418
  stage=III: 2.713979661927052
  grade: 0.12774491062824594
- intercept: -1.578163020281662
  x0: 0.4130007693520481
  x1: 0.012639634503665686
  sex: 0.06668400141904593
  stage=II: 0.6418080970228357
  stage=III: 1.9526561368189095
  grade: -0.024384741324457816
