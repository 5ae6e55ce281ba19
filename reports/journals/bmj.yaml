# A Research article. The BMJ sets no limit on its length. The rest is not checked against the
# current instructions for authors.
name: The BMJ
limits: {abstract_words: 400}
abstract:
  Objective: [objective]
  Design: [design]
  Setting: [setting]
  Participants: [participants]
  Main outcome measures: [outcome]
  Results: [results]
  Conclusions: [conclusions]
  Study registration: [registration]
key_points: {heading: Summary box, needs: "what is already known on this topic, and what this study adds, in two or three points each"}
citations: superscript
numbers: {thousands: "\u202f", thousands_from: 5}
figures:
  colours: ["#2a6ebb", "#f0ab00", "#c50084", "#7d5cc6", "#e37222", "#69be28"]
  single: 82
  double: 170
  formats: [pdf]
