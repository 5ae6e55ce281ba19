# TRIPOD+AI (BMJ 2024;385:e078378), paraphrased.
#   section  where the report covers it; with none, the item waits for the author
#   whole    true if the run covers all of it, or the fact on which that depends
#   needs    a fact without which the section says nothing of it
#   paper    the paper's section for it; with `supplement`, what the run says is in the supplement
#   applies  a fact without which the item is not applicable
Title and abstract:
  1: {topic: "Title: the kind of study, population and outcome", section: summary, paper: abstract}
  2: {topic: Abstract, section: summary, paper: abstract}
Introduction:
  3a: {topic: "Clinical context, and why a model is needed", paper: introduction}
  3b: {topic: Target population and intended use, paper: introduction}
  3c: {topic: Known health inequalities, paper: introduction}
  4: {topic: Aims, section: summary, paper: aims}
Methods:
  5a: {topic: Sources of the data, section: data, needs: source, paper: design}
  5b: {topic: Dates of recruitment and follow-up, paper: design}
  6a: {topic: Setting and centres, paper: design}
  6b: {topic: Eligibility, section: data, needs: exclusions, paper: design}
  6c: {topic: Treatments received, paper: design}
  7: {topic: Preparation and checking of the data, section: data, paper: design, supplement: true}
  8a: {topic: The outcome and its time horizon, section: variables, paper: outcome}
  8b: {topic: Who assessed the outcome, paper: outcome}
  8c: {topic: Blinding of that assessment, paper: outcome}
  9a: {topic: Choice of predictors, section: variables, applies: development, paper: predictors}
  9b: {topic: Definitions and timing of predictors, section: variables, needs: development, paper: predictors}
  9c: {topic: Who assessed the predictors, paper: predictors}
  10: {topic: Study size and its justification, section: size, needs: sized, paper: sample-size}
  11: {topic: Missing data, section: missing, paper: missing-data}
  12a: {topic: Use and splitting of the data, section: validation, whole: true, applies: development, paper: analysis}
  12b: {topic: Coding of predictors, section: variables, whole: true, applies: development, paper: models, supplement: true}
  12c: {topic: Model building and internal validation, section: models, applies: development, paper: models}
  12d: {topic: Methods for differences between clusters, section: models, needs: development, applies: clusters, paper: analysis}
  12e: {topic: Measures and plots of performance, section: measures, paper: analysis}
  12f: {topic: Methods of model updating, section: models, applies: updating, instead: {updated: validation}, paper: analysis}
  12g: {topic: How predictions were calculated, section: validation, whole: development, applies: evaluation, paper: analysis, supplement: true}
  13: {topic: Class imbalance, section: models, needs: development, paper: models, supplement: true}
  14: {topic: Fairness, section: measures, needs: subgroups, paper: analysis}
  15: {topic: The model’s output and thresholds, section: measures, applies: development, paper: analysis}
  16: {topic: Differences between development and evaluation data, section: data, needs: external_cohort, applies: external, paper: design, supplement: true}
  17: {topic: Ethical approval, paper: ethics}
Open science:
  18a: {topic: Funding, paper: funding}
  18b: {topic: Conflicts of interest, paper: conflicts}
  18c: {topic: Protocol, paper: protocol}
  18d: {topic: Registration, paper: protocol}
  18e: {topic: Sharing of data, paper: data-sharing}
  18f: {topic: Sharing of code, section: provenance, paper: code-sharing}
  19: {topic: Patient and public involvement, paper: involvement}
Results:
  20a: {topic: Flow of participants, section: participants, whole: true, paper: participants}
  20b: {topic: Characteristics of participants, section: participants, whole: development, needs: characteristics, paper: participants}
  20c: {topic: Case mix against the development data, section: participants, whole: development, needs: external_cohort, applies: external, paper: participants}
  21: {topic: Participants and events in each analysis, section: participants, whole: true, paper: participants}
  22: {topic: The full model, section: equations, whole: equations, applies: development, paper: final-model, supplement: true}
  23a: {topic: "Performance with intervals, and by subgroup", section: performance, whole: subgroups, paper: performance}
  23b: {topic: Results across clusters, section: sites, whole: true, needs: sites, applies: clusters, paper: performance}
  24: {topic: Results of model updating, section: performance, applies: updating, instead: {updated: scrutiny}, paper: performance, supplement: true}
Discussion:
  25: {topic: Interpretation, paper: interpretation}
  26: {topic: Limitations, section: limitations, paper: limitations}
  27a: {topic: Poor or absent inputs in use, section: missing, applies: development, paper: implications, supplement: true}
  27b: {topic: What users must know or do, applies: development, paper: implications}
  27c: {topic: Next steps, paper: implications}
