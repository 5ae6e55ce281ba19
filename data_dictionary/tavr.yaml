# The simulated tavr example: that study's Table 2, and then its eight complications.
age: {label: Age, unit: years, range: [18, 110]}
female: {label: Female, type: binary}
teaching: {label: Urban teaching hospital, type: binary}
dyslipidaemia: {label: Dyslipidaemia, type: binary}
coronary_disease: {label: Known coronary disease, type: binary}
prior_mi: {label: Previous infarction, type: binary}
prior_pci: {label: Previous PCI, type: binary}
prior_cabg: {label: Previous bypass surgery, type: binary}
prior_stroke: {label: Previous stroke or TIA, type: binary}
atrial_fibrillation: {label: Atrial fibrillation, type: binary}
carotid_disease: {label: Carotid disease, type: binary}
prior_pacemaker: {label: Previous pacemaker, type: binary}
prior_icd: {label: Previous defibrillator, type: binary}
stroke: {label: Stroke or TIA, type: binary}
infarction: {label: Infarction, type: binary}
pacemaker: {label: New pacemaker, type: binary}
surgery: {label: Open surgery, type: binary}
shock: {label: Cardiogenic shock, type: binary}
arrest: {label: Cardiac arrest, type: binary}
bleeding: {label: Major bleeding, type: binary}
kidney_injury: {label: Kidney injury, type: binary}
