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
by_horizon:
- intercept: -4.924915416855159
  x0: 0.780389845417164
  x1: 0.3149169974242746
  sex: 0.5174194734994826
  stage=II: 1.5707802324984013
  stage=III: 2.7139883375481113
  grade: 0.1277416108726323
- intercept: -1.5764713009220577
  x0: 0.4127411905945366
  x1: 0.012440408787030715
  sex: 0.06638417317554013
  stage=II: 0.6412726090446499
  stage=III: 1.951933881390158
  grade: -0.02444935455515148
