# The simulated diagnosis example. A pattern describes every column that it matches.
cad: {label: Significant coronary artery disease, type: binary}
vessels: {label: Diseased vessels, range: [0, 3]}
age: {label: Age, unit: years, range: [18, 110]}
female: {label: Sex, levels: {0: Male, 1: Female}}
bmi: {label: Body mass index, unit: kg/m², range: [10, 100]}
diabetes: {label: Diabetes, type: binary}
hypertension: {label: Hypertension, type: binary}
hyperlipidaemia: {label: Hyperlipidaemia, type: binary}
smoker: {label: Ever smoked, type: binary}
visual_ppg_*: {group: Pulse wave in phase space}
wavelet_ppg_*: {group: Pulse wavelets}
psd_ppg_*: {group: Pulse spectrum}
rca_*: {group: Repolarisation}
dca_*: {group: Depolarisation}
wavelet_ovg_*: {group: Voltage wavelets}
