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
- intercept: -4.234121743001619
  x0: 0.7070315593702899
  x1: 0.27684056102469334
  sex: 0.458937900095213
  stage=II: 1.216517459632642
  stage=III: 2.2650144025936165
  grade: 0.11314835317673058
- intercept: -1.452776463914684
  x0: 0.37596041964777566
  x1: -0.004316873026262626
  sex: 0.07891100455487168
  stage=II: 0.5611410499320131
  stage=III: 1.8269137177474324
  grade: -0.02495108034937505
