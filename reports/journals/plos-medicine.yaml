# A Research Article. PLOS Medicine sets no limit on its length. The rest is not checked against the
# current submission guidelines.
name: PLOS Medicine
limits: {abstract_words: 500, title_characters: 200}
abstract:
  Background: [background, objective]
  Methods and findings: [design, setting, participants, outcome, results]
  Conclusions: [conclusions]
  Registration: [registration]
key_points: {heading: Author summary, needs: "why the study was done, what you did and found, and what the findings mean, as lists of short points"}
citations: brackets
paper: us-letter
figure_label: Fig
figures:
  single: 132
  double: 190
  formats: [tiff]
  in_manuscript: false
