# An Original Investigation. Not checked against the current instructions for authors.
name: JAMA
limits: {words: 3000, abstract_words: 350, exhibits: 5, references: 75, title_characters: 100, key_points_words: 100}
abstract:
  Importance: [background]
  Objective: [objective]
  Design, Setting, and Participants: [design, setting, participants]
  Main Outcomes and Measures: [outcome]
  Results: [results]
  Conclusions and Relevance: [conclusions]
  Registration: [registration]
key_points: {heading: Key Points, needs: "the Question, the Findings and the Meaning, in one or two sentences each"}
citations: superscript
paper: us-letter
numbers: {between: "-", confidence: "95% CI, ", thousands: "\u202f", thousands_from: 5, p_leading_zero: false}
figures:
  colours: ["#374e55", "#df8f44", "#00a1d5", "#b24745", "#79af97", "#6a6599"]
  grid: true
  single: 84
  double: 175
  formats: [pdf]
