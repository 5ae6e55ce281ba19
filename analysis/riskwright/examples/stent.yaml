title: Target lesion failure after a resorbable coronary stent
simulated: true
source: >-
  The cohort was simulated to the counts, the event rate and the timing of events in “Early-, Late-,
  and Very Late-Term Prediction of Target Lesion Failure in Coronary Artery Stent Patients” (2023). It
  shows that study’s analyses, and replicates none of its results.

data: registry.csv
dictionary: dictionary.yaml
id: patient
outcome:
  label: Target lesion failure
  start: procedure_date
  end: last_contact
  horizon: 730
  endpoints: [{end: tlr_date}, {end: mi_date}, {end: thrombosis_date}, {end: cabg_date}]
other_outcomes:
  - outcome:
      label: Target lesion revascularisation
      start: procedure_date
      end: last_contact
      horizon: 730
      endpoints: [{end: tlr_date}]
    models: [super_learner, event, presto1, presto2, konigstein, gracia3]

exclude:
  - {missing_over: 0.5, reason: Over half of the values are missing}
  - {when: scaffolds > 1, reason: More than one stent}

predictors: [history, procedure, lesion, drugs, discharge]
variable_sets:
  history: [age, female, smoker, mobility, self_care, usual_activities, pain, anxiety, prior_mi,
            last_mi_stemi, prior_angina, prior_stroke, renal_disease, liver_disease, lung_disease,
            hypertension, cholesterol, diabetes, treated_diabetes, insulin, heart_failure, cancer,
            prior_pci, prior_pcis, stemi, nstemi, unstable_angina, silent_ischaemia, ccs_class,
            lvef_class, diseased_vessels]
  procedure: [duration, stenosis_dilated, devices_used, stent_pressure, stenosis_after, timi_after,
              deficiency_before, deficiency_during, pre_balloons, pre_diameter, pre_length,
              pre_inflations, pre_pressure, post_balloons, post_diameter, post_length,
              post_inflations, post_pressure,
              radial, ultrasound, oct]
  lesion: [vessel, segment, type_b2_lesion, type_c_lesion, calcification, eccentric, lesion_length,
           angulation, tortuosity, vessel_diameter, timi_before, bifurcation, thrombus,
           stenosis_before, area_stenosis, stent_diameter, stent_length]
  drugs: [aspirin_before, aspirin_loading, heparin_bolus, heparin_during, antiplatelet_before,
          antiplatelet_loading, clopidogrel, gp_inhibitor, anticoagulant, statin]
  discharge: [troponin_raised, troponin_significant, ck, ck_mb, discharge_ccs_class,
              discharge_unstable, discharge_silent]
missing: median

# A short search. The paper's is near `random: 60`, `grid: true` and `measure: f1`, and takes hours.
tuning:
  random: 3
  grid: false
  folds: 3
  steps: {quantile: tune, knn_impute: tune, normalise: tune, smote: tune, pca: tune}

models:
  no_skill: {method: no_skill, label: No skill}
  ert: {method: extra_trees, label: Extra trees, parameters: &quick {trees: 60, max_features: 0.1}}
  gb: {method: gradient_boosting, label: Gradient boosting}
  gp: {method: gaussian_process, label: Gaussian process, steps: {smote: false}}
  knn: {method: knn, label: Nearest neighbours}
  l1: {method: l1_logistic, label: L1 logistic}
  l2: {method: l2_logistic, label: L2 logistic, class_weight: balanced}
  mlp: {method: mlp, label: Perceptron}
  rf: {method: random_forest, label: Random forest, parameters: *quick}
  svm: {method: svm, label: SVM, class_weight: balanced}
  vote: {method: vote, label: Majority vote, members: &nine [ert, gb, gp, knn, l1, l2, mlp, rf, svm]}
  mean: {method: mean, label: Mean probability, members: *nine}
  super_learner: {method: super_learner, label: Super learner, members: *nine}
  cox:
    method: cox
    label: Cox
    predictors: [age, female, treated_diabetes, prior_pci, calcification, type_c_lesion,
                 lesion_length, vessel_diameter, stenosis_after]
  # Left main lesions were not enrolled. The paper draws each absent predictor at `random`.
  event: {method: published, file: event, update: all, assume: {left_main: no, vein_graft: random}}
  presto1: {method: published, file: presto1, update: [none, refit]}
  presto2: {method: published, file: presto2, update: [none, refit], assume: {ostial: random}}
  konigstein: {method: random_forest, label: Konigstein, predictors: konigstein, parameters: *quick}
  gracia3: {method: extra_trees, label: GRACIA-3, predictors: gracia3, parameters: *quick}

reference: super_learner
featured: [super_learner, cox]
choose_threshold: f1
at_sensitivity: 0.9
thresholds: [0.1]

onset: {follow_up: 2021-01-31, choose: ks}
watch: {model: super_learner, share_to_come: 0.33, dates: [2020-07-31, 2020-10-31, 2021-01-31]}
seed: 1
