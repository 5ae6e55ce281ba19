# NHEFS, from the R package causaldata. Predictors are from the baseline visit.
death: {label: Death within ten years, type: binary}
age: {label: Age, type: continuous, unit: years, range: [25, 74]}
age_group: {label: Age group, levels: [Under 50, 50 or older]}
sex: {label: Sex, levels: {0: Male, 1: Female}}
race: {label: Race, levels: {0: White, 1: Black or other}}
education:
  label: Education
  levels:
    1: Eighth grade or less
    2: Some high school
    3: High school
    4: Some college
    5: College or more
ht: {label: Height, type: continuous, unit: cm, range: [120, 220]}
wt71: {label: Weight, type: continuous, unit: kg, range: [30, 250]}
bmi: {label: Body mass index, type: continuous, unit: kg/m²}
cholesterol: {label: Serum cholesterol, type: continuous, unit: mg/dL, range: [50, 600], per: 40}
smokeintensity: {label: Cigarettes a day, type: continuous, range: [1, 100]}
smokeyrs: {label: Duration of smoking, type: continuous, unit: years, range: [0, 70]}
exercise: {label: Recreational exercise, levels: {0: Much, 1: Moderate, 2: Little or none}}
bronch: {label: Chronic bronchitis or emphysema, type: binary}
weakheart: {label: Medication for a weak heart, type: binary}
alcoholfreq: {label: Drinking frequency, levels: [0, 1, 2, 3, 4, 5]}
