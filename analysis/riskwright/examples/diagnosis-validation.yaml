title: Blinded validation of a signal-based test for coronary artery disease
simulated: true
source: >-
  The cohort was simulated to the two arms of “Development and validation of a machine learned algorithm
  to IDENTIFY functionally significant coronary artery disease” (2022). It shows that study’s analyses,
  and replicates none of its results.

data: validation.csv
dictionary:
  cad: {label: Significant coronary artery disease, type: binary}
  arm: {levels: {angiography: Angiography, ct: CT angiography}}
  female: {label: Sex, levels: {0: Male, 1: Female}}
  older: {label: Age 65 or more}
  obese: {label: Body mass index 30 or more}
  bmi: {label: Body mass index, unit: kg/m²}
  vessels: {label: Diseased vessels}
  diabetes: {label: Diabetes, type: binary}
  hypertension: {label: Hypertension, type: binary}
  smoker: {label: Ever smoked, type: binary}
id: subject
outcome: cad

# Add the `hash` that `riskwright lock` printed: no other lock is then accepted.
models:
  test: {method: locked, file: model.lock, same_ids: true}

exclude:
  - {when: status = 'no reference', reason: No result of the reference test}
  - {when: status = 'deviation', reason: Major deviation from the protocol}
  - {when: status = 'referred on', reason: CT was not clearly negative}
  - {when: status = 'no signal', reason: No signal was received, indeterminate: true}
  - {when: status = 'poor signal', reason: Poor quality of the signal, indeterminate: true}

sampling: {stratum: arm, among: non_events, shares: {angiography: 0.06, ct: 0.94}, prevalence: 0.04}
partial_auc: {specificity: 0.8}
triage:
  rule_out: {sensitivity: 0.89}
  rule_in: {specificity: 0.88}
  tests:
    CT: {sensitivity: 0.93, specificity: 0.53}
    SPECT: {sensitivity: 0.73, specificity: 0.83}

derive:
  older: age >= 65
  obese: bmi >= 30
describe: [age, bmi, vessels]
subgroups: [female, older, obese, diabetes, hypertension, smoker]
