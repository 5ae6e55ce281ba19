# The simulated bleeding example: the 59 variables of that study's Table 2, and their sources.

bleed: {label: Major bleeding within 72 hours, type: binary}
pci_date: {label: Date of the procedure, type: date}
sequence: {label: Order in the admission, type: continuous}
cabg: {label: Bypass surgery in the admission, type: binary}
died_same_day: {label: Died on the day of the procedure, type: binary}
year: {label: Year, type: categorical}
hypertension: {label: Hypertension, type: binary}
prior_cabg: {label: Previous bypass surgery, type: binary}

age: {label: Age, unit: years, range: [18, 110], per: 10, group: History}
over_70: {label: Age over 70, type: binary, group: History}
up_to_70: {label: Age up to 70, type: binary, group: History}
bmi: {label: Body mass index, unit: kg/m², range: [10, 100], per: 5, group: History}
bmi_up_to_30: {label: Body mass index up to 30, type: binary, group: History}
female: {label: Female, type: binary, group: History}
lung_disease: {label: Chronic lung disease, type: binary, group: History}
ckd: {label: Kidney disease, levels: {1: None, 2: Mild, 3: Moderate, 4: Severe}, group: History}
ckd_none: {label: No kidney disease, type: binary, group: History}
ckd_mild: {label: Mild kidney disease, type: binary, group: History}
ckd_moderate: {label: Moderate kidney disease, type: binary, group: History}
ckd_severe: {label: Severe kidney disease, type: binary, group: History}
gfr: {label: GFR, unit: mL/min/1.73 m², range: [1, 250], per: 10, group: History}
dialysis: {label: Dialysis, type: binary, group: History}
diabetes: {label: Diabetes, type: binary, group: History}
diabetes_therapy:
  label: Diabetes therapy
  group: History
  levels: {0: None, 1: Not insulin, 2: Insulin}
non_insulin: {label: Diabetes without insulin, type: binary, group: History}
insulin: {label: Diabetes on insulin, type: binary, group: History}
nyha: {label: NYHA class, levels: [I, II, III, IV], group: History}
nyha_1_to_3: {label: NYHA class I to III, type: binary, group: History}
nyha_4: {label: NYHA class IV, type: binary, group: History}
cerebrovascular: {label: Cerebrovascular disease, type: binary, group: History}
peripheral: {label: Peripheral arterial disease, type: binary, group: History}
prior_pci: {label: Previous PCI, type: binary, group: History}

timi: {label: TIMI flow before PCI, range: [0, 3], group: Procedure}
timi_0: {label: No flow before PCI, type: binary, group: Procedure}
segment:
  label: Segment treated
  group: Procedure
  levels: {other: Other, major: Other major segment, proximal LAD: Proximal LAD, left main: Left main}
proximal_lad: {label: Proximal LAD PCI, type: binary, group: Procedure}
left_main: {label: Left main PCI, type: binary, group: Procedure}
vessels: {label: Diseased vessels, range: [0, 3], group: Procedure}
multivessel: {label: Two or three diseased vessels, type: binary, group: Procedure}
complex_lesion: {label: Complex lesion, type: binary, group: Procedure}
scai: {label: SCAI lesion class, range: [1, 4], group: Procedure}
scai_2_or_3: {label: SCAI class II or III, type: binary, group: Procedure}
scai_4: {label: SCAI class IV, type: binary, group: Procedure}
presentation:
  label: Presentation
  group: Procedure
  levels: {none: No angina, stable angina: Stable angina, unstable angina: Unstable angina, NSTEMI: NSTEMI, STEMI: STEMI}
stemi: {label: STEMI, type: binary, group: Procedure}
stenosis: {label: Stenosis before PCI, unit: "%", range: [0, 100], per: 10, group: Procedure}
stent_thrombosis: {label: Subacute stent thrombosis, type: binary, group: Procedure}

pci_status:
  label: PCI status
  group: Presentation
  levels: {elective: Elective, urgent: Urgent, emergency: Emergency, salvage: Salvage}
acuity:
  label: Status and shock
  group: Presentation
  levels: {6: Elective, 5: Urgent, 4: Emergency, 3: Brief shock, 2: Salvage or lasting shock, 1: Salvage and lasting shock}
acuity_1: {label: Salvage and lasting shock, type: binary, group: Presentation}
acuity_2: {label: Salvage or lasting shock, type: binary, group: Presentation}
acuity_3: {label: Brief shock, type: binary, group: Presentation}
acuity_4: {label: "Emergency, no shock", type: binary, group: Presentation}
acuity_5: {label: "Urgent, no shock", type: binary, group: Presentation}
acuity_6: {label: "Elective, no shock", type: binary, group: Presentation}
shock: {label: Any shock, type: binary, group: Presentation}
shock_before: {label: Shock within 24 hours, type: binary, group: Presentation}
shock_at_start: {label: Shock at the start of PCI, type: binary, group: Presentation}
shock_both: {label: Lasting shock (at both times), type: binary, group: Presentation}
shock_timing:
  label: Timing of shock
  group: Presentation
  levels: {4: None, 3: At the start, 2: Within 24 hours, 1: Both}
lytics: {label: Lytics before PCI, type: binary, group: Presentation}
cardiac_arrest: {label: Cardiac arrest within 24 hours, type: binary, group: Presentation}

hgb: {label: Haemoglobin, unit: g/dL, range: [2, 25], group: Tests}
hgb_up_to_13: {label: Haemoglobin up to 13 g/dL, type: binary, group: Tests}
hgb_over_13: {label: Haemoglobin over 13 g/dL, type: binary, group: Tests}
lvef: {label: Ejection fraction, unit: "%", range: [5, 90], per: 10, group: Tests}
creatinine: {label: Creatinine, unit: mg/dL, range: [0.1, 30], group: Tests}
