# The Rotterdam and GBSG cohorts of R's survival package (Royston and Altman 2013).
recur: {label: Recurrence, type: binary}
death: {label: Death, type: binary}
rtime: {label: Time to recurrence or last follow-up, unit: days}
dtime: {label: Time to death or last follow-up, unit: days}
age: {label: Age, unit: years, range: [18, 100]}
meno: {label: Menopause, levels: {0: Before, 1: After}}
size: {label: Tumour size, levels: {"<=20": Up to 20 mm, "20-50": 21 to 50 mm, ">50": Over 50 mm}}
nodes: {label: Positive nodes, range: [0, 60]}
nodes19: {label: Positive nodes (capped at 19)}
grade3: {label: Grade 3}
log_pgr: {label: Progesterone receptors, unit: log₂ fmol/l}
