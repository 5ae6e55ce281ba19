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
  x0: 0.2045150911340597
  x1: 0.17258352709178873
  sex: -0.04161238769689604
  stage=II: 0.4125486911985604
  stage=III: 0.6482016585948294
  grade: -0.05219606031892593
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
  - 0.005580106311311534
  - 0.011206338205317669
  - 0.016897394804252314
  - 0.022665000549167407
  - 0.028500221127755083
  - 0.040344142164357125
  - 0.040344142164357125
  - 0.040344142164357125
  - 0.046381483216037155
  - 0.052444388784753285
  - 0.05857033408243068
  - 0.06484149544218688
  - 0.06484149544218688
  - 0.0775983650321092
  - 0.08407606392853767
  - 0.08407606392853767
  - 0.09079908616543941
  - 0.09759663087606946
  - 0.10451623164523324
  - 0.10451623164523324
  - 0.10451623164523324
  - 0.11921844991069261
  - 0.12708060327070955
  - 0.1351076084155961
  - 0.14329681660729027
  - 0.14329681660729027
  - 0.14329681660729027
  - 0.15166196120003614
  - 0.1601823412132655
  - 0.1862941526258242
  - 0.19520333529569084
  - 0.20431377309283236
  - 0.21383806835505673
  - 0.21383806835505673
  - 0.2235287805384875
  - 0.24322726741401982
  - 0.2532569240950663
  - 0.26340698674317053
