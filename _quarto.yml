project:
  type: website
  output-dir: _site
  render: [README.md, CHANGELOG.md, docs/*.md, docs/*/*.md]
  resources: [docs/schema/*.json, reports/journals/*.yaml, LICENSE]

website:
  title: riskwright
  sidebar:
    style: docked
    collapse-level: 1
    contents:
      - {href: README.md, text: About}
      - section: Getting started
        href: docs/getting-started/index.md
        contents:
          - docs/getting-started/install.md
          - docs/getting-started/tutorial.md
          - docs/getting-started/read-the-report.md
          - docs/getting-started/glossary.md
          - docs/getting-started/examples.md
      - section: How-to guides
        href: docs/how-to/index.md
        contents:
          - docs/how-to/draft-and-check.md
          - docs/how-to/define-the-cohort.md
          - docs/how-to/time-to-event.md
          - docs/how-to/compare-models.md
          - docs/how-to/machine-learning.md
          - docs/how-to/many-predictors.md
          - docs/how-to/several-outcomes.md
          - docs/how-to/external-validation.md
          - docs/how-to/published-models.md
          - docs/how-to/diagnostic-test.md
          - docs/how-to/other-populations.md
          - docs/how-to/reviewer.md
          - docs/how-to/manuscript.md
          - docs/how-to/paper.md
          - docs/how-to/share-results.md
          - docs/how-to/predict.md
          - docs/how-to/at-risk-list.md
          - docs/how-to/large-studies.md
          - docs/how-to/python.md
          - docs/how-to/bleeding-study.md
          - docs/how-to/stent-study.md
          - docs/how-to/diagnosis-study.md
          - docs/how-to/tavr-study.md
      - section: Reference
        href: docs/reference/index.md
        contents:
          - docs/reference/commands.md
          - docs/reference/study-file.md
          - docs/reference/models.md
          - docs/reference/keys.md
          - docs/reference/data-files.md
          - docs/reference/dictionary.md
          - docs/reference/expressions.md
          - docs/reference/model-file.md
          - docs/reference/results.md
          - docs/reference/findings.md
          - docs/reference/privacy.md
          - docs/reference/speed.md
          - docs/reference/api.md
      - section: Methods
        href: docs/methods/index.md
        contents:
          - docs/methods/validation.md
          - docs/methods/measures.md
          - docs/methods/intervals.md
          - docs/methods/coverage.md
          - docs/methods/regression.md
          - docs/methods/machine-learning.md
          - docs/methods/missing-values.md
          - docs/methods/time-to-event.md
          - docs/methods/sample-size.md
          - docs/methods/comparisons.md
          - docs/methods/sites-and-subgroups.md
          - docs/methods/diagnostic-accuracy.md
          - docs/methods/several-outcomes.md
          - docs/methods/transport.md
          - docs/methods/timing-of-events.md
          - docs/methods/data-checks.md
          - docs/methods/r-check.md
          - docs/methods/differences-from-r.md
      - CHANGELOG.md
      - docs/architecture.md

format:
  html:
    toc: true
    toc-expand: true
    tbl-colwidths: false
