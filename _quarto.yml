project:
  type: website
  output-dir: _site
  render: [README.md, docs/*.md]

website:
  title: riskwright
  sidebar:
    contents: [README.md, docs/*.md]

format:
  html:
    toc: true
