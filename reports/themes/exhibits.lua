-- Finishes tables and figures for each format, after Quarto has numbered them.

local function typst(code) return pandoc.RawBlock("typst", code) end

-- A bold first cell in an otherwise empty row is a heading: let it span the row.
local function span_headings(table)
  for _, body in ipairs(table.bodies) do
    for _, row in ipairs(body.body) do
      local first = row.cells[1].contents[1]
      local heading = first and first.content and first.content[1] and first.content[1].t == "Strong"
      for i = 2, #row.cells do
        heading = heading and pandoc.utils.stringify(row.cells[i].contents) == ""
      end
      if heading then
        row.cells[1].col_span = #row.cells
        row.cells = { row.cells[1] }
      end
    end
  end
  return table
end

local function styled(inlines, style)
  return pandoc.Div(pandoc.Para(inlines), { ["custom-style"] = style })
end

-- Quarto's Word captions carry a second, invalid set of paragraph properties, and its images
-- lose their alt text. Give both plain styles.
local function restyle_float(blocks)
  local has_image = false
  blocks:walk({ Image = function() has_image = true end })
  local function restyle(paragraph)
    local first = paragraph.content[1]
    if first and first.t == "Image" then
      first.caption = pandoc.Inlines(first.attributes["fig-alt"] or "")
      return styled({ first }, "Figure")
    elseif first and first.t == "RawInline" then
      local words = paragraph.content:filter(function(inline) return inline.t ~= "RawInline" end)
      local label, rest = pandoc.utils.stringify(words):match("^(.-%d%.)(.*)$")
      return styled({ pandoc.Strong(label), rest }, has_image and "Caption" or "Table Caption")
    end
  end
  return blocks:walk({
    traverse = "topdown",
    Table = function(table) return table, false end,
    Para = function(paragraph) return restyle(paragraph), false end,
    Plain = function(paragraph) return restyle(paragraph), false end,
  })
end

local function style_cells(rows, style)
  for _, row in ipairs(rows) do
    for _, cell in ipairs(row.cells) do
      local words = pandoc.utils.blocks_to_inlines(cell.contents)
      cell.contents = { styled(words, #row.cells == 1 and "Table Text Together" or style) }
    end
  end
end

function Table(table)
  -- For Word, Quarto wraps each float in a table of one cell, where a long table can't break.
  if FORMAT == "docx" and #table.colspecs == 1 and #table.head.rows == 0 then
    return restyle_float(table.bodies[1].body[1].cells[1].contents)
  end
  return span_headings(table)
end

function Div(div)
  if FORMAT == "typst" and div.classes:includes("table-note") then
    return { typst("#table-note["), pandoc.Div(div.content), typst("]") }
  end
  if FORMAT == "typst" and div.classes:includes("exhibit") then
    local blocks = div.content
    blocks:insert(1, typst("#exhibit(long: " .. tostring(div.classes:includes("long")) .. ")["))
    blocks:insert(typst("]"))
    return blocks
  end
  if FORMAT == "docx" and div.classes:includes("exhibit") then
    local style = div.classes:includes("long") and "Table Text" or "Table Text Together"
    return div:walk({
      Table = function(table)
        style_cells(table.head.rows, "Table Text Together")
        for _, body in ipairs(table.bodies) do
          style_cells(body.body, style)
          -- However long the table, its note stays with its last rows.
          style_cells({ body.body[#body.body], body.body[#body.body - 1] }, "Table Text Together")
        end
        return table
      end,
    })
  end
end
