project:
  render: [report.qmd]

lang: en-GB
language: {title-block-published: Date}
date-format: D MMMM YYYY
bibliography: references.bib
csl: themes/numbered.csl
citations-hover: false
number-sections: true
number-depth: 2
filters:
  - {path: themes/exhibits.lua, at: post-render}

crossref:
  title-delim: "."
  custom:
    - {kind: float, key: box, reference-prefix: Box, caption-location: top}
    - kind: float
      key: supptbl
      reference-prefix: Table S
      space-before-numbering: false
      caption-location: top
    - {kind: float, key: suppfig, reference-prefix: Figure S, space-before-numbering: false}

format:
  html:
    theme: [default, themes/report.scss]
    embed-resources: true
    include-after-body: themes/reading.html
    html-math-method: mathml
    default-image-extension: svg
    toc: true
    toc-location: left
    toc-expand: 2
    grid: {body-width: 950px, sidebar-width: 280px, margin-width: 0px}
    format-links: false
    anchor-sections: false
    crossrefs-hover: false
  typst:
    papersize: a4
    citeproc: true
    default-image-extension: svg
    template-partials: [themes/typst-show.typ]
  docx:
    reference-doc: themes/reference.docx
    default-image-extension: png
