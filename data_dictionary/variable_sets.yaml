# Variable sets that any study may name, in the stent example's column names. Each has the variables
# of its model that the stent study also recorded (its Table 3).

# Konigstein and others, 2019. It also had previous bypass surgery.
konigstein: [stent_length, calcification, stenosis_after, vessel_diameter, hypertension, diabetes,
             prior_pci]

# Sampedro-Gómez and others, 2020. It also had body size, blood pressure, alcohol, dyslipidaemia,
# family history, most drugs, further angiography, ventricular volumes, lipids and blood counts.
gracia3: [age, smoker, diabetes, hypertension, prior_angina, prior_mi, prior_pci, clopidogrel,
          diseased_vessels, devices_used, thrombus, timi_before, timi_after, stenosis_before,
          stenosis_after, area_stenosis, lesion_length, ck, ck_mb]
