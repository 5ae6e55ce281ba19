# STARD 2015 (BMJ 2015;351:h5527), paraphrased. The keys are as in tripod_ai.yaml.
Title and abstract:
  1: {topic: Named as a study of diagnostic accuracy, section: summary}
  2: {topic: Abstract, section: summary}
Introduction:
  3: {topic: "Background, and the test’s intended use"}
  4: {topic: Aims and hypotheses}
Methods:
  5: {topic: Prospective or retrospective}
  6: {topic: Eligibility, section: data, needs: exclusions}
  7: {topic: How participants were identified}
  8: {topic: Place and dates, section: data, needs: source}
  9: {topic: "A consecutive, random or convenience series"}
  10a: {topic: The index test}
  10b: {topic: The reference standard}
  11: {topic: Why this reference standard}
  12a: {topic: "Cut points of the index test, pre-specified or not", section: diagnosis, needs: cut_points, whole: lock}
  12b: {topic: Cut points of the reference standard, section: variables}
  13a: {topic: Blinding of the index test}
  13b: {topic: Blinding of the reference standard}
  14: {topic: Methods of estimating accuracy, section: diagnosis-methods, whole: true}
  15: {topic: Indeterminate results, section: diagnosis-methods, needs: indeterminate, whole: true}
  16: {topic: Missing results, section: missing, whole: true}
  17: {topic: Analyses of variability, section: diagnosis-methods, needs: subgroups}
  18: {topic: Intended sample size, section: diagnosis, needs: goals}
Results:
  19: {topic: Flow of participants, section: participants, whole: true}
  20: {topic: Characteristics of participants, section: participants, needs: characteristics, whole: true}
  21a: {topic: Severity of disease, section: participants, needs: described}
  21b: {topic: Other diagnoses, section: participants, needs: described}
  22: {topic: Time between the two tests}
  23: {topic: Cross-table of the two tests, section: diagnosis, needs: cross_table, whole: true}
  24: {topic: Accuracy with intervals, section: diagnosis, whole: true}
  25: {topic: Adverse events}
Discussion:
  26: {topic: Limitations, section: limitations}
  27: {topic: Implications for practice}
Other:
  28: {topic: Registration}
  29: {topic: Protocol}
  30: {topic: Funding}
