title: Complications of transcatheter aortic valve replacement
simulated: true
source: >-
  The cohort was simulated to the margins in “Risk Measurement of TAVR Surgical Complications Based on
  Unbalanced Multilabel Classification Approaches” (2025). It shows that study’s analyses, and
  replicates none of its results. The target population is made up.

data: admissions.csv
dictionary: dictionary.yaml
outcome:
  label: Complications
  columns: [stroke, infarction, pacemaker, surgery, shock, arrest, bleeding, kidney_injury]
predictors: [age, female, teaching, dyslipidaemia, coronary_disease, prior_mi, prior_pci, prior_cabg,
             prior_stroke, atrial_fibrillation, carotid_disease, prior_pacemaker, prior_icd]

# `base: local_glm` puts local shrinkage under any of the first five.
models:
  br: {method: binary_relevance, label: Relevance, resample: &all [none, lp_ros, lp_rus, ml_ros, ml_rus, remedial]}
  lp: {method: label_powerset, label: Powerset, resample: *all}
  cc: {method: classifier_chain, label: Chain, resample: *all}
  clr: {method: label_ranking, label: Ranking, resample: *all}
  homer: {method: homer, label: HOMER, resample: *all}
  knn: {method: ml_knn, label: ML-kNN, resample: *all}
  local: {method: local_glm, label: LocalGLMnet}

validation: {method: holdout, share: 0.3}
thresholds: [0.2]  # at 0.5, hardly anybody would get a label
featured: [br, local]
transport:
  younger:
    label: A younger population
    means: {age: 73, female: 0.35, coronary_disease: 0.5, atrial_fibrillation: 0.16, prior_pacemaker: 0.03}
    rates: {pacemaker: 0.15, stroke: 0.01}
seed: 1
