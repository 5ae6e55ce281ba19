# Log odds ratios as Table 5 of "Early-, Late-, and Very Late-Term Prediction of Target Lesion Failure
# in Coronary Artery Stent Patients" gives them. No intercept was published. That paper's Table 3
# also names previous PCI and a cut at 10 mm, for which it gives no coefficient.
format: 1
name: PRESTO-2
source: Singh and others, 2004
outcome: Restenosis
variables:
  treated_diabetes: {label: Treated diabetes, type: binary}
  smoker: {label: Smoker, type: binary}
  ostial: {label: Ostial lesion, type: binary}
  lesion_length: {label: Lesion length, unit: mm, range: [1, 150]}
  vessel_diameter: {label: Vessel diameter, unit: mm, range: [1, 8]}
  non_smoker: {label: Non-smoker, type: binary}
  long_lesion: {label: Lesion length 20 mm or more, type: binary}
  narrow_vessel: {label: Vessel diameter up to 3 mm, type: binary}
derive:
  non_smoker: NOT smoker
  long_lesion: lesion_length >= 20
  narrow_vessel: vessel_diameter <= 3
predictors: [treated_diabetes, non_smoker, ostial, long_lesion, narrow_vessel]
coefficients:
  treated_diabetes: 0.372
  non_smoker: 0.293
  ostial: 0.600
  long_lesion: 0.859
  narrow_vessel: 0.278
