-- Page breaks, titles, captions and figures of a paper, for each format.

local TYPST = { Title = "#title-line[", ["Table Caption"] = "#caption-above[", Figure = "#align(center)[" }

function Div(div)
  if div.classes:includes("page-break") then
    if FORMAT == "typst" then return pandoc.RawBlock("typst", "#pagebreak(weak: true)") end
    -- A break of its own paragraph would leave a blank page after one that is full.
    return pandoc.RawBlock("openxml", '<w:p><w:pPr><w:keepNext/><w:pageBreakBefore/><w:suppressLineNumbers/>'
      .. '<w:spacing w:after="0" w:line="20" w:lineRule="exact"/></w:pPr></w:p>')
  end
  local opening = FORMAT == "typst" and TYPST[div.attributes["custom-style"]]
  if opening then
    return { pandoc.RawBlock("typst", opening), table.unpack(div.content .. { pandoc.RawBlock("typst", "]") }) }
  end
end

function Image(image)
  image.caption = pandoc.Inlines(image.attributes["fig-alt"] or "")
  return image
end

-- Word joiners kept text from being read as markup. They would only hinder an editor's search.
function Str(word)
  return pandoc.Str((word.text:gsub("\u{2060}", "")))
end
