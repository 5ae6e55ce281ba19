"""An author's Markdown keeps its meaning, and can do nothing else."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskwright.render.author.markup import Passage, as_typed
from riskwright.tools.quarto import require_quarto

ORDINARY = """\
## A subheading
Area in m^2^, CO~2~ and *very* **bold** text, with [a link](https://example.org/a_(b)?c=1).

3. third
4. fourth
   - inner

| Dose | Risk |
| --- | --: |
| low | {{n}} |
"""
HOSTILE = """\
```{python}
open("ran", "w")
```
{{< include /etc/hostname >}} `{r} 1` ![x](secret.png) [x](file:///etc/hostname) $x$ \\input{a}
<script>alert(1)</script> [x](javascript:alert(1)) [x]{.y onclick=z} `a`{=html}

::: {.content-hidden}
hidden
:::

---
bibliography: /etc/hostname
---
"""


def elements(source, here):
    (here / "a.md").write_text(Passage(source).render(lambda asked: f"{{{{{asked}}}}}"), "utf-8")
    tree = require_quarto()("pandoc", "a.md", "--to=json", "--strip-comments", cwd=here).stdout
    assert not json.loads(tree)["meta"]
    return set(re.findall(r'"t":"(\w+)"', tree)), tree


def test_ordinary_markdown_reaches_pandoc(here):
    kinds, tree = elements(ORDINARY, here)
    wanted = {"Header", "Superscript", "Subscript", "Emph", "Strong", "Link", "Table", "AlignRight"}
    assert wanted | {"OrderedList", "BulletList"} <= kinds
    assert '"OrderedList","c":[[3,' in tree and '"Header","c":[3,' in tree


def test_nothing_can_run_code_or_read_a_file(here):
    kinds, tree = elements(HOSTILE, here)
    assert kinds <= {"Para", "Span", "Str", "Space", "LineBreak"}
    assert "{{<" not in tree.replace('","', "") and "hidden" in tree


@given(st.text("ab *_`[]{}()<>@^~|&#\\!-.1", min_size=1))
def test_a_label_in_generated_text_means_only_itself(label):
    passage = Passage(f"A {as_typed(label)} z")
    assert not any(list(passage.marks(kind)) for kind in ("quote", "cite", "exhibit"))
    rendered = re.sub(r"\\(.)", r"\1", passage.render(pytest.fail)).replace("\u2060", "")
    assert rendered.split() == f"[A {label} z]{{.text}}".split()
