"""A stand-in for Quarto, which takes five seconds or more to lay out a report."""

import re
from subprocess import CompletedProcess

SUFFIXES = {"html": "html", "typst": "pdf", "docx": "docx"}


def quarto(*arguments, cwd):
    """Gives the source as the report. Like Quarto, it warns of a reference that leads nowhere."""
    if arguments[0] == "pandoc":
        (cwd / "tables.docx").touch()
        return CompletedProcess(arguments, 0, "", "")
    source = (cwd / "report.qmd").read_text(encoding="utf-8")
    (cwd / f"report.{SUFFIXES[arguments[-1]]}").write_text(source, encoding="utf-8")
    cited = re.findall(r"(?<!\\)@((?:supp)?(?:fig|tbl|sec|box)-[\w-]*\w)", source)
    broken = set(cited) - set(re.findall(r"\{#([\w-]+)", source))
    said = "".join(f"Unable to resolve crossref @{label}\n" for label in sorted(broken))
    return CompletedProcess(arguments, 0, "", said)


quarto.version = "1.9.38"
