# Limits that most general medical journals would accept. Copy this file to describe another journal.
name: a general medical journal
limits: {words: 3500, abstract_words: 300, exhibits: 6, references: 50}
abstract:
  Background: [background]
  Objective: [objective]
  Methods: [design, setting, participants, outcome]
  Results: [results]
  Conclusions: [conclusions]
  Registration: [registration]
citations: brackets
paper: a4
numbers: {between: " to ", confidence: "95% CI ", thousands: ",", thousands_from: 4, p_leading_zero: true}
figures:
  single: 85
  double: 165
  formats: [pdf, tiff]
  in_manuscript: true
