# The simulated stent example: 86 predictors, in the groups of that study's Table 2.

procedure_date: {label: Date of the procedure, type: date}
last_contact: {label: Date of last contact, type: date}
tlr_date: {label: Target lesion revascularisation, type: date}
mi_date: {label: Myocardial infarction, type: date}
thrombosis_date: {label: Stent thrombosis, type: date}
cabg_date: {label: Bypass surgery, type: date}
scaffolds: {label: Stents implanted, range: [1, 9]}

age: {label: Age, unit: years, range: [18, 110], per: 10, group: Before the procedure}
female: {label: Female, type: binary, group: Before the procedure}
smoker: {label: Smoker, type: binary, group: Before the procedure}
mobility: {label: EQ-5D mobility, range: [1, 3], group: Before the procedure}
self_care: {label: EQ-5D self-care, range: [1, 3], group: Before the procedure}
usual_activities: {label: EQ-5D usual activities, range: [1, 3], group: Before the procedure}
pain: {label: EQ-5D pain, range: [1, 3], group: Before the procedure}
anxiety: {label: EQ-5D anxiety, range: [1, 3], group: Before the procedure}
prior_mi: {label: Previous infarction, type: binary, group: Before the procedure}
last_mi_stemi: {label: Last infarction was a STEMI, type: binary, group: Before the procedure}
prior_angina: {label: Previous angina, type: binary, group: Before the procedure}
prior_stroke: {label: Previous stroke or TIA, type: binary, group: Before the procedure}
renal_disease: {label: Renal disease, type: binary, group: Before the procedure}
liver_disease: {label: Liver disease, type: binary, group: Before the procedure}
lung_disease: {label: Respiratory disease, type: binary, group: Before the procedure}
hypertension: {label: Hypertension, type: binary, group: Before the procedure}
cholesterol: {label: Hypercholesterolaemia, type: binary, group: Before the procedure}
diabetes: {label: Diabetes, type: binary, group: Before the procedure}
treated_diabetes: {label: Treated diabetes, type: binary, group: Before the procedure}
insulin: {label: Diabetes on insulin, type: binary, group: Before the procedure}
heart_failure: {label: Heart failure, type: binary, group: Before the procedure}
cancer: {label: History of cancer, type: binary, group: Before the procedure}
prior_pci: {label: Previous PCI, type: binary, group: Before the procedure}
prior_pcis: {label: Number of previous PCIs, range: [0, 20], group: Before the procedure}
stemi: {label: STEMI, type: binary, group: Before the procedure}
nstemi: {label: NSTEMI, type: binary, group: Before the procedure}
unstable_angina: {label: Unstable angina, type: binary, group: Before the procedure}
silent_ischaemia: {label: Silent ischaemia, type: binary, group: Before the procedure}
ccs_class: {label: CCS class of angina, range: [0, 4], group: Before the procedure}
lvef_class:
  label: LV impairment
  group: Before the procedure
  levels: {normal: None, mild: Mild, moderate: Moderate, severe: Severe}
diseased_vessels: {label: Diseased vessels, range: [1, 3], group: Before the procedure}

duration: {label: Duration, unit: minutes, range: [5, 400], group: Procedure}
stenosis_dilated:
  label: Stenosis after pre-dilatation
  group: Procedure
  unit: "%"
  range: [0, 100]
devices_used: {label: Devices opened, range: [1, 9], group: Procedure}
stent_pressure: {label: Stent pressure, unit: atm, range: [2, 40], group: Procedure}
stenosis_after: {label: Residual stenosis, unit: "%", range: [0, 100], per: 5, group: Procedure}
timi_after: {label: TIMI flow after, range: [0, 3], group: Procedure}
radial: {label: Radial access, type: binary, group: Procedure}
ultrasound: {label: Intravascular ultrasound, type: binary, group: Procedure}
oct: {label: Optical coherence tomography, type: binary, group: Procedure}
deficiency_before: {label: Device deficiency before, type: binary, group: Procedure}
deficiency_during: {label: Device deficiency during, type: binary, group: Procedure}
pre_balloons: {label: Pre-dilatation balloons, range: [0, 9], group: Procedure}
pre_diameter: {label: Pre-dilatation diameter, unit: mm, range: [1, 6], group: Procedure}
pre_length: {label: Pre-dilatation length, unit: mm, range: [5, 40], group: Procedure}
pre_inflations: {label: Pre-dilatation inflations, range: [0, 20], group: Procedure}
pre_pressure: {label: Pre-dilatation pressure, unit: atm, range: [2, 40], group: Procedure}
post_balloons: {label: Post-dilatation balloons, range: [0, 9], group: Procedure}
post_diameter: {label: Post-dilatation diameter, unit: mm, range: [1, 6], group: Procedure}
post_length: {label: Post-dilatation length, unit: mm, range: [5, 40], group: Procedure}
post_inflations: {label: Post-dilatation inflations, range: [0, 20], group: Procedure}
post_pressure: {label: Post-dilatation pressure, unit: atm, range: [2, 40], group: Procedure}

vessel:
  label: Vessel
  group: Lesion and stent
  levels: {LAD: LAD, LCx: Circumflex, RCA: Right coronary, ramus: Ramus}
segment:
  label: Segment
  group: Lesion and stent
  levels: {proximal: Proximal, mid: Mid, distal: Distal}
type_b2_lesion: {label: ACC/AHA type B2 lesion, type: binary, group: Lesion and stent}
type_c_lesion: {label: ACC/AHA type C lesion, type: binary, group: Lesion and stent}
calcification: {label: Calcification, type: binary, group: Lesion and stent}
eccentric: {label: Eccentric lesion, type: binary, group: Lesion and stent}
lesion_length: {label: Lesion length, unit: mm, range: [1, 150], per: 5, group: Lesion and stent}
angulation: {label: Angulation, type: binary, group: Lesion and stent}
tortuosity: {label: Tortuosity, type: binary, group: Lesion and stent}
vessel_diameter:
  label: Vessel diameter
  group: Lesion and stent
  unit: mm
  range: [1, 8]
  per: 0.5
timi_before: {label: TIMI flow before, range: [0, 3], group: Lesion and stent}
bifurcation: {label: Bifurcation, type: binary, group: Lesion and stent}
thrombus: {label: Thrombus, type: binary, group: Lesion and stent}
stenosis_before: {label: Stenosis before, unit: "%", range: [0, 100], group: Lesion and stent}
area_stenosis: {label: Area stenosis before, unit: "%", range: [0, 100], group: Lesion and stent}
stent_diameter: {label: Stent diameter, unit: mm, range: [1.5, 7], group: Lesion and stent}
stent_length: {label: Stent length, unit: mm, range: [5, 250], group: Lesion and stent}

aspirin_before: {label: Aspirin before, type: binary, group: Drugs}
aspirin_loading: {label: Aspirin loading dose, type: binary, group: Drugs}
heparin_bolus: {label: Heparin bolus before, type: binary, group: Drugs}
heparin_during: {label: Heparin during, type: binary, group: Drugs}
antiplatelet_before: {label: Antiplatelet before, type: binary, group: Drugs}
antiplatelet_loading: {label: Antiplatelet loading dose, type: binary, group: Drugs}
gp_inhibitor: {label: Glycoprotein IIb/IIIa inhibitor, type: binary, group: Drugs}
anticoagulant: {label: Oral anticoagulant, type: binary, group: Drugs}
statin: {label: Statin, type: binary, group: Drugs}
clopidogrel: {label: Clopidogrel, type: binary, group: Drugs}

troponin_raised: {label: Troponin raised, type: binary, group: At discharge}
troponin_significant: {label: Troponin clinically significant, type: binary, group: At discharge}
ck: {label: Creatine kinase, unit: U/L, range: [1, 20000], group: At discharge}
ck_mb: {label: CK-MB, unit: U/L, range: [0, 2000], group: At discharge}
discharge_ccs_class: {label: CCS class at discharge, range: [0, 4], group: At discharge}
discharge_unstable: {label: Unstable angina at discharge, type: binary, group: At discharge}
discharge_silent: {label: Silent ischaemia at discharge, type: binary, group: At discharge}
