project:
  type: website
  output-dir: _site
  render: [README.md, docs/*.md]
  resources: [docs/schema/*.json, LICENSE]

website:
  title: riskwright
  sidebar:
    style: docked
    contents:
      - {href: README.md, text: About}
      - docs/tutorial.md
      - docs/gallery.md
      - section: Using it
        contents: [docs/commands.md, docs/study-file.md, docs/reference.md, docs/data.md,
                   docs/checks.md, docs/results.md, docs/manuscript.md, docs/python.md, docs/safety.md]
      - section: Kinds of study
        contents: [docs/time-to-event.md, docs/onset.md, docs/comparing.md, docs/learners.md,
                   docs/published-models.md, docs/wide-data.md, docs/diagnosis.md, docs/labels.md,
                   docs/transport.md]
      - section: Methods
        contents: [docs/methods.md, docs/intervals.md, docs/reviewer.md]
      - section: Four papers
        contents: [docs/bleeding-study.md, docs/stent-study.md, docs/diagnosis-study.md,
                   docs/tavr-study.md]
      - section: Inside
        contents: [docs/speed.md, docs/long-runs.md, docs/architecture.md]

format:
  html:
    toc: true
    toc-expand: true
    tbl-colwidths: false
