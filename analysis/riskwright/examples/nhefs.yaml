title: Predicting ten-year death among adult smokers in the NHEFS cohort
source: >-
  The data are from the NHANES I Epidemiologic Follow-up Study (NHEFS) of the US National Center
  for Health Statistics, as prepared by Hernán and Robins for their book Causal Inference.
  Participants were cigarette smokers aged 25 to 74 at their baseline visit in 1971–75, and were
  alive in 1982. Predictors were recorded at baseline, and deaths from 1983 to 1992.

data: nhefs.csv
dictionary: dictionary.yaml
id: seqn
outcome: {column: death, event: 1}

derive:
  bmi: wt71 / (ht / 100) ^ 2
  age_group: CASE WHEN age < 50 THEN 'Under 50' ELSE '50 or older' END
exclude:
  - {when: alcoholfreq = 5, reason: Drinking habits unknown}

predictors: [age, sex, race, education, bmi, cholesterol, smokeintensity, smokeyrs, exercise,
             bronch, weakheart]
missing: median

models:
  basic: {method: logistic, label: Age and sex, predictors: [age, sex]}
  full: {method: logistic, label: Logistic, splines: {bmi: 3}}
  lasso: {method: lasso, label: Lasso}
  boosted: {method: xgboost, label: XGBoost}

primary: full
validation: {method: cv, folds: 5, repeats: 2}
subgroups: [sex, race, age_group]
thresholds: [0.1, 0.2, 0.3]
seed: 1
