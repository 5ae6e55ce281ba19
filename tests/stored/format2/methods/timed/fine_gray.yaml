# A riskwright model. Score new patients with: riskwright predict THIS_FILE DATA
# x=a is 1 at that level and otherwise 0; x' and x'' are restricted cubic spline terms; a:b is a
# product. Backticks enclose a column's name that could be mistaken for one of those.
# L = sum of coefficient * (term - centre); risk = 1 - exp(-baseline hazard * exp(L))
# With a competing hazard, the manual's page on time to event gives the sum over `times`.
format: 2
name: fine_gray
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
coefficients:
  x0: 0.20378929602558093
  x1: 0.17738772154047056
  sex: -0.03104693216498311
  stage=II: 0.4170173984942086
  stage=III: 0.7102951872520759
  grade: -0.05110623459163799
centres:
  x0: -0.1
  x1: -0.1
  sex: 0.0
  stage=II: 0.0
  stage=III: 0.0
  grade: 6.0
times:
- 13.0
- 14.0
- 16.0
- 17.0
- 26.0
- 30.0
- 36.0
- 46.0
- 56.0
- 71.0
- 74.0
- 81.0
- 84.0
- 90.0
- 95.0
- 100.0
- 104.0
- 109.0
- 111.0
- 119.0
- 139.0
- 160.0
- 169.0
- 188.0
- 190.0
- 202.0
- 209.0
- 212.0
- 217.0
- 219.0
- 232.0
- 238.0
- 251.0
- 266.0
- 268.0
- 283.0
- 284.0
- 300.0
baselines:
- hazard:
  - 0.005399991233784954
  - 0.010846117345126475
  - 0.016353803256529624
  - 0.0219345731526156
  - 0.027579451240838368
  - 0.03904306236640838
  - 0.03904306236640838
  - 0.03904306236640838
  - 0.044889990752619735
  - 0.050761283801866654
  - 0.0566951167401284
  - 0.0627664969628475
  - 0.0627664969628475
  - 0.07512376393105545
  - 0.08140001175994752
  - 0.08140001175994752
  - 0.08792651976581674
  - 0.09452350914392715
  - 0.10124446919055538
  - 0.10124446919055538
  - 0.10124446919055538
  - 0.1155429889669117
  - 0.12320518946684447
  - 0.13103484953782576
  - 0.13903096960654643
  - 0.13903096960654643
  - 0.13903096960654643
  - 0.14720348026879534
  - 0.15553375264254662
  - 0.18106817432466676
  - 0.18978464895072694
  - 0.19870874313855003
  - 0.20806751043885155
  - 0.20806751043885155
  - 0.2175893529717126
  - 0.2369423967605566
  - 0.24679404809795855
  - 0.25676219405353556
