# STARD 2015 (BMJ 2015;351:h5527), paraphrased. The keys are as in tripod_ai.yaml.
# `as` is the item of TRIPOD+AI that covers it too.
Title and abstract:
  1: {topic: Named as a study of diagnostic accuracy, section: summary, paper: abstract}
  2: {topic: Abstract, section: summary, paper: abstract, as: "2"}
Introduction:
  3: {topic: "Background, and the test’s intended use", paper: introduction, as: "3a"}
  4: {topic: Aims and hypotheses, section: summary, paper: aims, as: "4"}
Methods:
  5: {topic: Prospective or retrospective, paper: design}
  6: {topic: Eligibility, section: data, needs: exclusions, paper: design, as: "6b"}
  7: {topic: How participants were identified, paper: design}
  8: {topic: Place and dates, section: data, needs: source, paper: design, as: "5b"}
  9: {topic: "A consecutive, random or convenience series", paper: design}
  10a: {topic: The index test, paper: models}
  10b: {topic: The reference standard, paper: outcome}
  11: {topic: Why this reference standard, paper: outcome}
  12a: {topic: "Cut points of the index test, pre-specified or not", section: diagnosis, needs: cut_points, whole: lock, paper: models}
  12b: {topic: Cut points of the reference standard, section: variables, paper: outcome, supplement: true}
  13a: {topic: Blinding of the index test, paper: models}
  13b: {topic: Blinding of the reference standard, paper: outcome}
  14: {topic: Methods of estimating accuracy, section: diagnosis-methods, whole: true, paper: analysis}
  15: {topic: Indeterminate results, section: diagnosis-methods, needs: indeterminate, whole: true, paper: analysis}
  16: {topic: Missing results, section: missing, whole: true, paper: missing-data, as: "11"}
  17: {topic: Analyses of variability, section: diagnosis-methods, needs: subgroups, paper: analysis}
  18: {topic: Intended sample size, section: diagnosis, needs: goals, paper: sample-size, as: "10"}
Results:
  19: {topic: Flow of participants, section: participants, whole: true, paper: participants}
  20: {topic: Characteristics of participants, section: participants, needs: characteristics, whole: true, paper: participants}
  21a: {topic: Severity of disease, section: participants, needs: described, paper: participants}
  21b: {topic: Other diagnoses, section: participants, needs: described, paper: participants}
  22: {topic: Time between the two tests, paper: participants}
  23: {topic: Cross-table of the two tests, section: diagnosis, needs: cross_table, whole: true, paper: accuracy}
  24: {topic: Accuracy with intervals, section: diagnosis, whole: true, paper: accuracy}
  25: {topic: Adverse events, paper: accuracy}
Discussion:
  26: {topic: Limitations, section: limitations, paper: limitations, as: "26"}
  27: {topic: Implications for practice, paper: implications, as: "27b"}
Other:
  28: {topic: Registration, paper: protocol, as: "18d"}
  29: {topic: Protocol, paper: protocol, as: "18c"}
  30: {topic: Funding, paper: funding, as: "18a"}
