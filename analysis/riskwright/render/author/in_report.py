"""Sets the author's text in the report, each item in the section that it is about."""

import re

from riskwright.render.author.manuscript import Manuscript
from riskwright.render.author.outline import SECTIONS, checklist_items
from riskwright.render.author.quotes import Numbers
from riskwright.render.prose.markdown import Markdown, escape
from riskwright.render.reader import Reader
from riskwright.results.tables.diagnostic import IndexTestRow

PARTS = ("abstract", "introduction", "discussion", "declarations")  # with no subsections of ours
PAPERS_OWN = ("tbl-model", "tbl-main-performance", "fig-calibration-and-benefit")


def report_sections(reader: Reader, manuscript: Manuscript) -> dict[str, str]:
    """For each item that the author wrote, the label of the report's section that takes it."""
    instead = {
        "equations": "" if reader.fitted else "performance",
        "diagnosis": "" if reader.table(IndexTestRow) else "performance",
    }
    own = {key: SECTIONS[checklist_items()[key]["paper"]].in_report for key in manuscript.items()}
    return {key: instead.get(section) or section for key, section in own.items()}


def answers(manuscript: Manuscript, numbers: Numbers) -> dict[str, Markdown]:
    """The author's answer to each warning, by its code, as one paragraph."""
    own = manuscript.under("warning").items()
    return {code: Markdown(" ".join(each.render(numbers).split("\n"))) for code, each in own}


def with_authors_text(report: str, reader: Reader, manuscript: Manuscript, numbers: Numbers) -> str:
    """Each item goes at the end of its section. A reference finds its exhibit in either part."""
    labels = {label.removeprefix("supp"): label for label in re.findall(r"\{#([\w-]+)", report)}
    for key, passage in manuscript.items().items():
        section = reader.written[key]
        words: str = passage.render(numbers, 1 if section in PARTS else 2)
        if section == "declarations":
            words = f"## {escape(checklist_items()[key]['topic'])} {{.unnumbered}}\n\n{words}"
        start = re.search(rf"(?m)^#+ .*\{{#(sec-)?{section}[ }}].*$", report)
        ours = re.compile(r"(?m)^(#+ .*\{#|# References)")
        following = ours.search(report, start.end()) if start else None
        end = following.start() if following else len(report)
        report = f"{report[:end]}\n{words}\n\n{report[end:]}"

    def placed(reference: re.Match[str]) -> str:
        # An exhibit of the paper alone is named in words.
        name = reference[1].removeprefix("supp")
        kind = "figure" if name.startswith("fig") else "table"
        return f"[@{labels[name]}]" if name in labels else f"the paper’s {kind} “{name[4:]}”"

    manuscript.refuse_unknown_exhibits([*labels, *PAPERS_OWN])
    return re.sub(r"\[@((?:supp)?(?:fig|tbl)-[\w-]+)\]", placed, report)
