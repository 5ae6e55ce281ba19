"""The HTML report in Chromium, 390 pixels wide."""

from html import escape

import pytest

from browser import answer, needs_browser

pytestmark = [needs_browser, pytest.mark.xdist_group("demo")]
LOOK = """<script>
addEventListener("load", () => {
  const page = document.querySelector("iframe").contentDocument;
  const all = (what) => [...page.querySelectorAll(what)], images = all(".quarto-float img");
  const found = { width: page.documentElement.scrollWidth, tables: all(".exhibit table").length };
  for (const box of all(".scrolls")) box.scrollLeft = 999;
  const scrolled = all(".scrolls:has(table)").filter((box) => box.scrollLeft);
  found.scrolled = scrolled.length;
  const lefts = scrolled.map((box) => box.querySelector("th").getBoundingClientRect().left);
  found.lost = lefts.filter((left) => left < 0).length;
  found.shrunk = Math.min(...images.map((image) => image.width / image.naturalWidth));
  page.querySelector("#contents").open = true;
  found.contents = all("#contents a").filter((a) => a.offsetHeight).map((a) => a.textContent);
  images[0].click();
  found.large = page.querySelector("#large[open] img").width;
  found.links = all("a[href^=tables], a[href^=results]").map((a) => a.getAttribute("href"));
  document.body.textContent = `RESULT ${JSON.stringify(found)} END`;
});
</script>"""


def test_it_can_be_read_and_links_to_its_data_and_calculators(demo, here):
    report = escape((demo / "report.html").read_text("utf-8"))
    found = answer(
        f'<iframe width="390" height="800" srcdoc="{report}"></iframe>',
        LOOK.replace("RESULT", 'RES${""}ULT'),
    )
    assert found["width"] <= 390 and found["scrolled"] > 5 and found["lost"] == 0
    assert found["shrunk"] > 0.9 and found["large"] >= 900
    assert any(entry.endswith("The equation") for entry in found["contents"])
    assert all((demo / link).is_file() for link in found["links"])
    assert sum(link.endswith(".csv") for link in found["links"]) == found["tables"]
    calculator = demo / next(link for link in found["links"] if link.endswith(".html"))
    assert 'href="../../report.html"' in calculator.read_text("utf-8")
    assert (calculator.parent / "../../report.html").is_file()
