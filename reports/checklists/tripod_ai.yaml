# TRIPOD+AI (BMJ 2024;385:e078378), paraphrased.
#   section  where the report covers it; with none, the item waits for the author
#   whole    true if the run covers all of it, or the fact on which that depends
#   needs    a fact without which the section says nothing of it
#   applies  a fact without which the item is not applicable
Title and abstract:
  1: {topic: "Title: the kind of study, population and outcome", section: summary}
  2: {topic: Abstract, section: summary}
Introduction:
  3a: {topic: "Clinical context, and why a model is needed"}
  3b: {topic: Target population and intended use}
  3c: {topic: Known health inequalities}
  4: {topic: Aims, section: summary}
Methods:
  5a: {topic: Sources of the data, section: data, needs: source}
  5b: {topic: Dates of recruitment and follow-up}
  6a: {topic: Setting and centres}
  6b: {topic: Eligibility, section: data, needs: exclusions}
  6c: {topic: Treatments received}
  7: {topic: Preparation and checking of the data, section: data}
  8a: {topic: The outcome and its time horizon, section: variables}
  8b: {topic: Who assessed the outcome}
  8c: {topic: Blinding of that assessment}
  9a: {topic: Choice of predictors, section: variables, applies: development}
  9b: {topic: Definitions and timing of predictors, section: variables, needs: development}
  9c: {topic: Who assessed the predictors}
  10: {topic: Study size and its justification, section: size, needs: sized}
  11: {topic: Missing data, section: missing}
  12a: {topic: Use and splitting of the data, section: validation, whole: true, applies: development}
  12b: {topic: Coding of predictors, section: variables, whole: true, applies: development}
  12c: {topic: Model building and internal validation, section: models, applies: development}
  12d: {topic: Methods for differences between clusters, section: models, needs: development, applies: clusters}
  12e: {topic: Measures and plots of performance, section: measures}
  12f: {topic: Methods of model updating, section: models, applies: updating, instead: {updated: validation}}
  12g: {topic: How predictions were calculated, section: validation, whole: development, applies: evaluation}
  13: {topic: Class imbalance, section: models, needs: development}
  14: {topic: Fairness, section: measures, needs: subgroups}
  15: {topic: The model’s output and thresholds, section: measures, applies: development}
  16: {topic: Differences between development and evaluation data, section: data, needs: external_cohort, applies: external}
  17: {topic: Ethical approval}
Open science:
  18a: {topic: Funding}
  18b: {topic: Conflicts of interest}
  18c: {topic: Protocol}
  18d: {topic: Registration}
  18e: {topic: Sharing of data}
  18f: {topic: Sharing of code, section: provenance}
  19: {topic: Patient and public involvement}
Results:
  20a: {topic: Flow of participants, section: participants, whole: true}
  20b: {topic: Characteristics of participants, section: participants, whole: development, needs: characteristics}
  20c: {topic: Case mix against the development data, section: participants, whole: development, needs: external_cohort, applies: external}
  21: {topic: Participants and events in each analysis, section: participants, whole: true}
  22: {topic: The full model, section: equations, whole: equations, applies: development}
  23a: {topic: "Performance with intervals, and by subgroup", section: performance, whole: subgroups}
  23b: {topic: Results across clusters, section: sites, whole: true, needs: sites, applies: clusters}
  24: {topic: Results of model updating, section: performance, applies: updating, instead: {updated: scrutiny}}
Discussion:
  25: {topic: Interpretation}
  26: {topic: Limitations, section: limitations}
  27a: {topic: Poor or absent inputs in use, section: missing, applies: development}
  27b: {topic: What users must know or do, applies: development}
  27c: {topic: Next steps}
