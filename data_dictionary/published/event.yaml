# Log odds ratios as Table 5 of "Early-, Late-, and Very Late-Term Prediction of Target Lesion Failure
# in Coronary Artery Stent Patients" gives them. No intercept was published.
format: 1
name: EVENT
source: Stolker and others, 2010
outcome: Target lesion revascularisation
variables:
  age: {label: Age, unit: years, range: [18, 110]}
  left_main: {label: Left main PCI, type: binary}
  vein_graft: {label: Lesion in a vein graft, type: binary}
  stent_diameter: {label: Smallest stent diameter, unit: mm, range: [1.5, 7]}
  stent_length: {label: Total stent length, unit: mm, range: [5, 250]}
  prior_pci: {label: Previous PCI, type: binary}
  under_60: {label: Age under 60, type: binary}
  narrow_stent: {label: Stent diameter up to 2.5 mm, type: binary}
  long_stent: {label: Stent length 40 mm or more, type: binary}
derive:
  under_60: age < 60
  narrow_stent: stent_diameter <= 2.5
  long_stent: stent_length >= 40
predictors: [under_60, left_main, vein_graft, narrow_stent, long_stent, prior_pci]
coefficients:
  under_60: 0.401
  left_main: 1.144
  vein_graft: 0.876
  narrow_stent: 0.430
  long_stent: 0.577
  prior_pci: 0.604
