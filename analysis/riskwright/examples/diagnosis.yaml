# Run this, then `riskwright lock study-output`, and then run validation.yaml.
title: Development of a signal-based test for coronary artery disease
simulated: true
source: >-
  The cohorts were simulated to the sizes in “Development and validation of a machine learned algorithm
  to IDENTIFY functionally significant coronary artery disease” (2022). They show that study’s analyses,
  and replicate none of its results.

data: development.csv
dictionary: dictionary.yaml
id: subject
outcome: cad
derive:
  clearest: vessels <> 1

predictors: ["*_ppg_*", "rca_*", "dca_*", "wavelet_ovg_*"]
describe: [age, female, bmi, vessels]

models:
  test:
    method: grid_net
    label: Signal score with age
    adjust: score * age / 100
    family: linear
    screen: &screen {top: 400, among: clearest}
    penalty: &penalties [30, 10, 3, 1]
    l1_ratio: &shares [0.0001, 0.001, 0.01]
    repeats: 10  # the paper has 100
  signal:
    {method: grid_net, label: Signal score alone, family: linear, screen: *screen,
     penalty: *penalties, l1_ratio: *shares, repeats: 2}

gate: {share: 0.07}
external:
  internal: {data: internal.csv, label: Internal test set, same_ids: true}
  spect: {data: spect.csv, label: Negative SPECT, only: non_events, same_ids: true}
  healthy: {data: healthy.csv, label: No symptoms, only: non_events, same_ids: true}

choose_threshold: {sensitivity: 0.78, cohort: internal}
goals: {sensitivity: 0.66, specificity: 0.60, expected: {sensitivity: 0.75, specificity: 0.70}}
subgroups: [female]
seed: 1
