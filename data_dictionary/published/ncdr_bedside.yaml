# The points are as in the public code of "Comparison of Machine Learning Methods With National
# Cardiovascular Data Registry Models for Prediction of Risk of Bleeding After Percutaneous Coronary
# Intervention". They have not been checked against Rao and others (2013).
format: 1
name: NCDR bedside score
source: Rao and others, 2013
outcome: Major bleeding after PCI
thresholds: [65]
variables:
  stemi: {label: STEMI, type: binary}
  age: {label: Age, unit: years, range: [18, 110]}
  bmi: {label: Body mass index, unit: kg/m², range: [10, 100]}
  prior_pci: {label: Previous PCI, type: binary}
  gfr: {label: GFR, unit: mL/min/1.73 m², range: [1, 250]}
  dialysis: {label: Dialysis, type: binary}
  shock: {label: Shock before or at the start of PCI, type: binary}
  cardiac_arrest: {label: Cardiac arrest within 24 hours, type: binary}
  female: {label: Female, type: binary}
  hgb: {label: Haemoglobin, unit: g/dL, range: [2, 25]}
  pci_status: {label: PCI status, levels: [elective, urgent, emergency, salvage]}
  age_band: {label: Age, levels: [under 60, 60 to 70, over 70 to 79, over 79]}
  bmi_band: {label: Body mass index, levels: [over 30 to 39, under 20, 20 to 30, over 39]}
  first_pci: {label: No previous PCI, type: binary}
  kidney: {label: GFR, levels: [60 or more, 45 to under 60, 30 to under 45, under 30 or dialysis]}
  hgb_band: {label: Haemoglobin, levels: [13 to under 15, under 13, 15 or more]}
derive:
  age_band: >-
    CASE WHEN age < 60 THEN 'under 60' WHEN age <= 70 THEN '60 to 70'
    WHEN age <= 79 THEN 'over 70 to 79' ELSE 'over 79' END
  bmi_band: >-
    CASE WHEN bmi < 20 THEN 'under 20' WHEN bmi <= 30 THEN '20 to 30'
    WHEN bmi <= 39 THEN 'over 30 to 39' ELSE 'over 39' END
  first_pci: NOT prior_pci
  kidney: >-
    CASE WHEN dialysis OR gfr < 30 THEN 'under 30 or dialysis' WHEN gfr < 45 THEN '30 to under 45'
    WHEN gfr < 60 THEN '45 to under 60' ELSE '60 or more' END
  hgb_band: CASE WHEN hgb < 13 THEN 'under 13' WHEN hgb < 15 THEN '13 to under 15' ELSE '15 or more' END
predictors: [stemi, age_band, bmi_band, first_pci, kidney, shock, cardiac_arrest, female, hgb_band,
             pci_status]
points:
  stemi: 15
  age_band=60 to 70: 10
  age_band=over 70 to 79: 15
  age_band=over 79: 20
  bmi_band=under 20: 15
  bmi_band=20 to 30: 5
  bmi_band=over 39: 5
  first_pci: 10
  kidney=45 to under 60: 10
  kidney=30 to under 45: 25
  kidney=under 30 or dialysis: 30
  shock: 35
  cardiac_arrest: 15
  female: 20
  hgb_band=under 13: 5
  hgb_band=15 or more: 10
  pci_status=urgent: 20
  pci_status=emergency: 40
  pci_status=salvage: 40
