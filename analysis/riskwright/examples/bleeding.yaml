title: Major bleeding after percutaneous coronary intervention
simulated: true
source: >-
  The cohort was simulated to the margins and the event rate in “Comparison of Machine Learning
  Methods With National Cardiovascular Data Registry Models for Prediction of Risk of Bleeding After
  Percutaneous Coronary Intervention” (2019). It shows that study’s analyses, and replicates none of
  its results.

data: registry.csv
dictionary: dictionary.yaml
outcome: bleed

exclude:
  - {after_first: admission, order: sequence, reason: Not the first PCI of the admission}
  - {when: bleed IS NULL, whole: site, reason: The site has missing outcomes}
  - {when: died_same_day, reason: Died on the day of the procedure}
  - {when: cabg, reason: Bypass surgery in the same admission}

derive:
  year: year(pci_date)
  over_70: age > 70
  up_to_70: age <= 70
  bmi_up_to_30: bmi <= 30
  ckd: CASE WHEN dialysis OR gfr < 30 THEN 4 WHEN gfr < 45 THEN 3 WHEN gfr < 60 THEN 2 ELSE 1 END
  ckd_none: ckd = '1'
  ckd_mild: ckd = '2'
  ckd_moderate: ckd = '3'
  ckd_severe: ckd = '4'
  diabetes_therapy: CASE WHEN insulin THEN 2 WHEN diabetes THEN 1 ELSE 0 END
  non_insulin: diabetes AND NOT insulin
  nyha_1_to_3: nyha IN ('I', 'II', 'III')
  nyha_4: nyha = 'IV'
  timi_0: timi = 0
  proximal_lad: segment = 'proximal LAD'
  left_main: segment = 'left main'
  multivessel: vessels >= 2
  scai: 1 + (complex_lesion)::INT + 2 * (stenosis = 100)::INT
  scai_2_or_3: scai IN (2, 3)
  scai_4: scai = 4
  stemi: presentation = 'STEMI'
  shock: shock_before OR shock_at_start
  shock_both: shock_before AND shock_at_start
  shock_timing: CASE WHEN shock_both THEN 1 WHEN shock_before THEN 2 WHEN shock THEN 3 ELSE 4 END
  acuity: >-
    CASE WHEN pci_status = 'salvage' AND shock_both THEN 1
    WHEN pci_status = 'salvage' OR shock_both THEN 2 WHEN shock THEN 3
    WHEN pci_status = 'emergency' THEN 4 WHEN pci_status = 'urgent' THEN 5 ELSE 6 END
  acuity_1: acuity = '1'
  acuity_2: acuity = '2'
  acuity_3: acuity = '3'
  acuity_4: acuity = '4'
  acuity_5: acuity = '5'
  acuity_6: acuity = '6'
  hgb_up_to_13: hgb <= 13
  hgb_over_13: hgb > 13

variable_sets:
  bedside: [stemi, age, bmi, prior_pci, ckd, shock, cardiac_arrest, female, hgb, pci_status]
  # Without `up_to_70`, which mirrors `over_70`: plain regression can't take both.
  full: [over_70, bmi_up_to_30, lung_disease, ckd_mild, ckd_moderate, ckd_severe, female, insulin,
         nyha_1_to_3, nyha_4, cerebrovascular, peripheral, prior_pci, timi_0, proximal_lad,
         left_main, multivessel, scai_2_or_3, scai_4, stemi, stent_thrombosis, acuity_2, acuity_3,
         acuity_4, acuity_5, shock_both, lytics, cardiac_arrest, hgb, hgb_up_to_13]
  blended: [age, over_70, up_to_70, bmi, bmi_up_to_30, lung_disease, ckd, ckd_none, ckd_mild,
            ckd_moderate, ckd_severe, gfr, female, diabetes, diabetes_therapy, non_insulin, insulin,
            dialysis, nyha, nyha_1_to_3, nyha_4, cerebrovascular, peripheral, prior_pci, timi,
            timi_0, segment, proximal_lad, left_main, vessels, multivessel, complex_lesion, scai,
            scai_2_or_3, scai_4, presentation, stemi, stenosis, stent_thrombosis, acuity, acuity_1,
            acuity_2, acuity_3, acuity_4, acuity_5, acuity_6, shock_both, lytics, cardiac_arrest,
            shock_before, shock, shock_timing, shock_at_start, pci_status, hgb, hgb_up_to_13,
            hgb_over_13, lvef, creatinine]

missing:
  default: median
  nyha: category
  lung_disease: no
  cerebrovascular: no
  peripheral: no

models:
  score: {method: published, file: ncdr_bedside, label: Bedside score, update: [none, recalibrate]}
  existing: {method: logistic, label: Logistic, variable_sets: full}
  lasso:
    method: lasso
    label: Lasso
    variable_sets: [bedside, full, blended]
    measure: auc
    rule: 1se
  # The paper's own trees suit 3 million rows: trees: 1000, max_depth: 6, learning_rate: 0.1
  boosted: {method: xgboost, label: XGBoost, variable_sets: [bedside, full, blended]}

reference: existing_full
featured: [existing_full, boosted_blended]
choose_threshold: f1
importance: {model: boosted_blended, forward: [1, 2, 3, 5, 7, 10, 15, 20, 30]}
subgroups: [year]
thresholds: [0.065]
seed: 1
