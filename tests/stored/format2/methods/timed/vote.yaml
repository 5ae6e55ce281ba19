# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
format: 2
name: vote
outcome: status
horizons:
- 100.0
- 300.0
unit: days
simulated: true
scale: score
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
ensemble: vote
members:
- logistic
- random_forest
- xgboost
combination:
- - 0.28768284789439263
  - 0.11528852890295092
  - 0.12094304728006076
- - 0.3424857926864046
  - 0.3072861013575575
  - 0.3043008829921575
