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
  x1: 0.17258352709178879
  sex: -0.04161238769689608
  stage=II: 0.4125486911985604
  stage=III: 0.6482016585948296
  grade: -0.05219606031892592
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
  - 0.005580106311311533
  - 0.011206338205317665
  - 0.016897394804252307
  - 0.022665000549167397
  - 0.02850022112775507
  - 0.04034414216435711
  - 0.04034414216435711
  - 0.04034414216435711
  - 0.04638148321603714
  - 0.05244438878475327
  - 0.05857033408243067
  - 0.06484149544218687
  - 0.06484149544218687
  - 0.07759836503210919
  - 0.08407606392853766
  - 0.08407606392853766
  - 0.0907990861654394
  - 0.09759663087606943
  - 0.10451623164523322
  - 0.10451623164523322
  - 0.10451623164523322
  - 0.11921844991069258
  - 0.12708060327070952
  - 0.13510760841559605
  - 0.1432968166072902
  - 0.1432968166072902
  - 0.1432968166072902
  - 0.15166196120003608
  - 0.16018234121326544
  - 0.18629415262582413
  - 0.19520333529569078
  - 0.2043137730928323
  - 0.21383806835505667
  - 0.21383806835505667
  - 0.22352878053848743
  - 0.24322726741401973
  - 0.25325692409506617
  - 0.2634069867431704
