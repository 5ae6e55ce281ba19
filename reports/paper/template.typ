// Pandoc's template for the PDF of a manuscript, and of its supplement.
#set page(paper: "$papersize$", margin: (x: 2.3cm, y: 2.2cm), numbering: "1")
#set text(font: "Libertinus Serif", size: $if(submission)$11.5pt$else$10.5pt$endif$, lang: "en", hyphenate: false)
$if(submission)$
#set par(leading: 1.4em, spacing: 2.1em)
#set par.line(numbering: n => text(7pt, fill: luma(120), str(n)))
#show heading: set block(above: 2.2em, below: 1.4em)
$else$
#set par(leading: 0.58em, spacing: 0.95em)
#show heading: set block(above: 1.4em, below: 0.75em)
$endif$
#show heading.where(level: 1): set text(size: 14pt)
#show heading.where(level: 2): set text(size: 12pt)
#show heading.where(level: 3): set text(weight: "regular", style: "italic")
// The checklist asks on which page each section starts.
#show heading: it => [#it#context [#metadata((str(it.at("label", default: "")), here().page()))<start>]]
#set table(inset: (x: 3pt, y: 3pt), stroke: (_, y) => if y == 0 { (top: 0.8pt, bottom: 0.4pt) })
#set table.hline(stroke: 0.4pt)
#set table.cell(breakable: false)
#show table: it => block(stroke: (bottom: 0.8pt), text(size: 8.8pt, number-width: "tabular", it))
#show table.cell.where(y: 0): strong
#let horizontalrule = line(length: 100%)
#let title-line(body) = text(size: 17pt, weight: "bold", body)
#let caption-above(body) = block(sticky: true, below: 0.7em, body)
#let table-note(body) = block(above: 0.6em, text(size: 8.4pt, body))
#let exhibit(long: false, body) = {
  set par(leading: 0.5em, spacing: 0.7em)
  set par.line(numbering: none)
  set text(size: 9.6pt)
  show figure: set block(breakable: long)
  block(breakable: long, width: 100%, above: 1.5em, below: 1.5em, body)
}
#show figure: set block(breakable: true)

$body$
