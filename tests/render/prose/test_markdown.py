import json

import numpy as np

from riskwright.render.prose.markdown import escape, one_line
from riskwright.tools.quarto import require_quarto


def test_pandoc_reads_any_escaped_text_as_that_text(tmp_path):
    rng, marks = np.random.default_rng(0), list("ab1 .-=+@*_`$#<>{}[]()\\|&:;!~^\"'/%")
    texts = [
        text for n in rng.integers(1, 12, 1500) if (text := "".join(rng.choice(marks, n)).strip())
    ]
    (tmp_path / "a.md").write_text("\n\n".join(map(escape, texts)), encoding="utf-8")
    blocks = json.loads(require_quarto()("pandoc", "a.md", "-t", "json", cwd=tmp_path).stdout)[
        "blocks"
    ]

    def said(node):
        parts = {"Para": lambda c: c, "Span": lambda c: c[1]}
        if node["t"] in parts:
            return "".join(map(said, parts[node["t"]](node["c"])))
        return {"Str": node.get("c"), "Space": " "}[node["t"]].replace("\u2060", "")

    assert [said(block).replace("\u00a0", " ") for block in blocks] == list(map(one_line, texts))
