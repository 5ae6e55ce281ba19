# Log odds ratios as Table 5 of "Early-, Late-, and Very Late-Term Prediction of Target Lesion Failure
# in Coronary Artery Stent Patients" gives them. No intercept was published.
format: 1
name: PRESTO-1
source: Singh and others, 2004
outcome: Restenosis
variables:
  prior_pci: {label: Previous PCI, type: binary}
  type_c_lesion: {label: ACC/AHA type C lesion, type: binary}
  treated_diabetes: {label: Treated diabetes, type: binary}
  unstable_angina: {label: Unstable angina, type: binary}
  female: {label: Female, type: binary}
  smoker: {label: Smoker, type: binary}
  lesion_length: {label: Lesion length, unit: mm, range: [1, 150]}
  vessel_diameter: {label: Vessel diameter, unit: mm, range: [1, 8]}
  non_smoker: {label: Non-smoker, type: binary}
  long_lesion: {label: Lesion length 20 mm or more, type: binary}
  vessel: {label: Vessel diameter, levels: [over 4 mm, 3.5 to 4 mm, 3 to 3.5 mm, up to 3 mm]}
derive:
  non_smoker: NOT smoker
  long_lesion: lesion_length >= 20
  vessel: >-
    CASE WHEN vessel_diameter <= 3 THEN 'up to 3 mm' WHEN vessel_diameter <= 3.5 THEN '3 to 3.5 mm'
    WHEN vessel_diameter <= 4 THEN '3.5 to 4 mm' ELSE 'over 4 mm' END
predictors: [prior_pci, type_c_lesion, treated_diabetes, unstable_angina, female, non_smoker,
             long_lesion, vessel]
coefficients:
  prior_pci: 0.344
  type_c_lesion: 0.593
  treated_diabetes: 0.344
  unstable_angina: 0.174
  female: 0.140
  non_smoker: 0.329
  long_lesion: 0.728
  vessel=3.5 to 4 mm: 0.166
  vessel=3 to 3.5 mm: 0.365
  vessel=up to 3 mm: 0.565
