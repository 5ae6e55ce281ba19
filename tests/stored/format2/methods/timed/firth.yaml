# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
# risk = 1 / (1 + exp(-sum of coefficient * term))
# A risk is at least that of any earlier horizon.
format: 2
name: firth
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
- intercept: -4.232989242861162
  x0: 0.706132227288797
  x1: 0.27400116688928966
  sex: 0.4584521663196969
  stage=II: 1.218372273907674
  stage=III: 2.2469796963276667
  grade: 0.11377076085151758
- intercept: -1.4536609061714119
  x0: 0.3794731046943392
  x1: 0.01148879324005667
  sex: 0.06138647175235776
  stage=II: 0.5729584916048368
  stage=III: 1.8039462271629156
  grade: -0.022909642882739927
