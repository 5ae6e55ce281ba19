#set document(title: [$title$])
#set page(
  paper: "$papersize$",
  margin: (x: 2.2cm, top: 2.1cm, bottom: 2.2cm),
  numbering: "1",
)
#set text(font: "Libertinus Serif", size: 10.5pt, lang: "en", region: "GB", hyphenate: false)
#set par(justify: true, leading: 0.58em, spacing: 0.95em)
#set list(spacing: 0.7em)
#set heading(numbering: "1.1")
#show heading.where(level: 1): set text(size: 14pt)
#show heading.where(level: 2): set text(size: 11.5pt)
#show heading: set block(above: 1.4em, below: 0.75em)
#show link: set text(fill: rgb("#0b5c94"))
#show math.equation: set text(size: 10pt)

// A supplement's "Table S" takes its number with no space.
#let supplementary = ("quarto-float-supptbl", "quarto-float-suppfig")
#show ref: it => {
  let target = it.element
  if target == none or target.func() != figure or target.kind not in supplementary {
    return text(fill: rgb("#0b5c94"), it)
  }
  link(target.location(), box[#target.supplement#target.counter.at(target.location()).first()])
}
#show figure: set block(above: 1.4em, below: 1.4em)
#show figure.caption: it => block(width: 100%, sticky: it.position == top, above: 0pt, below: 0pt)[
  #set align(left)
  #set text(size: 9.3pt)
  #let gap = if it.kind in supplementary [] else [~]
  #strong[#it.supplement#gap#context it.counter.display(it.numbering).] #it.body
]

#set table(
  inset: (x: 3pt, y: 3.1pt),
  stroke: (_, y) => if y == 0 { (top: 0.8pt, bottom: 0.4pt) },
)
#set table.hline(stroke: 0.4pt)
#show table: set text(size: 8.6pt, number-width: "tabular")
#show table: set par(justify: false, leading: 0.45em)
#show table: it => block(stroke: (bottom: 0.8pt), it)
#show table.cell: set block(breakable: false)
#set table.cell(breakable: false)
#show table.cell.where(y: 0): set text(weight: "bold")

#let exhibit(long: false, body) = block(breakable: long, width: 100%, above: 1.5em, below: 1.5em)[
  #show figure: set block(breakable: long, above: 0pt, below: 0.55em)
  #body
]
#let table-note(body) = {
  set text(size: 8.2pt, fill: luma(60))
  set par(leading: 0.5em)
  body
}

#block(below: 0.9em)[
  #set par(justify: false, leading: 0.45em)
  #text(size: 19pt, weight: "bold")[$title$]
]
$if(subtitle)$
#block(text(size: 12pt, weight: "bold", fill: rgb("#a33a00"))[$subtitle$])
$endif$
$for(by-author)$
#block[$it.name.literal$]
$endfor$
#block(text(fill: luma(80))[$date$])
#line(length: 100%, stroke: 0.6pt)
