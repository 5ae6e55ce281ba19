<?xml version="1.0" encoding="UTF-8"?>
<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
  xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
  <w:body>
    <w:p/>
    <w:sectPr>
      <w:footerReference w:type="default" r:id="rId1"/>
      {% if paper == "a4" %}<w:pgSz w:w="11906" w:h="16838"/>{% else %}<w:pgSz w:w="12240" w:h="15840"/>{% endif %}
      <w:pgMar w:top="1200" w:right="1247" w:bottom="1247" w:left="1247" w:header="600" w:footer="600" w:gutter="0"/>
      {% if submission %}<w:lnNumType w:countBy="1" w:restart="continuous"/>{% endif %}
    </w:sectPr>
  </w:body>
</w:document>
