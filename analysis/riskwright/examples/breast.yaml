title: Recurrence or death after surgery for breast cancer, from Rotterdam to the German trial
source: >-
  The development data are from the Rotterdam tumour bank (surgery in 1978–93), and the external data
  from a trial of the German Breast Cancer Study Group (GBSG) in node-positive disease (1984–89).
  Both were published by Royston and Altman (2013), and come from R’s survival package. The Cox model
  and its validation follow McLernon and others (2023).

data: rotterdam.csv
dictionary: dictionary.yaml
id: pid
outcome:
  label: Recurrence or death
  endpoints:
    - {column: recur, time: rtime}
    - {column: death, time: dtime}
  unit: years
  horizon: 5
  censoring: independent   # as in the paper. Without this line, censoring may depend on the predictors
  censor_at: 5

derive:
  nodes19: least(nodes, 19)
  grade3: grade = 3
  log_pgr: log2(pgr + 1)

predictors: [size, nodes19, grade3, age, log_pgr]

models:
  cox:
    method: cox
    label: Cox
    predictors: [size, nodes19, grade3]
    splines: {nodes19: {knots: [0, 1, 9]}}
  lasso: {method: lasso, label: Lasso, splines: {nodes19: {knots: [0, 1, 9]}, age: 4}}
  boosted: {method: xgboost, label: XGBoost}

validation: cv
external:
  gbsg:
    data: gbsg.csv
    label: GBSG
    outcome: {column: status, time: rfstime, unit: days}
    derive:
      size: CASE WHEN size <= 20 THEN '<=20' WHEN size <= 50 THEN '20-50' ELSE '>50' END

subgroups: [meno]
instability: [cox]
thresholds: [0.23, 0.5]
onset: {families: [genextreme, weibull_min, lognorm, gamma, fisk, expon, gompertz]}
seed: 1
