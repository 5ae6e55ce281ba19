"""The sections of a paper, and the checklists' items that belong in each."""

from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from ruamel.yaml import YAML


class Section(NamedTuple):
    part: str
    heading: str  # empty if it follows the part's own heading, or a journal gives it one
    in_report: str  # the report's section that takes an author's text on the same matter
    needs: str = ""  # what only the author can write, if the paper is incomplete without it


SECTIONS = {
    "key-points": Section("Key points", "", ""),
    "abstract": Section("Abstract", "", "abstract"),
    "abstract-background": Section("Abstract", "", "", "why this study is needed"),
    "abstract-objective": Section("Abstract", "", ""),
    "abstract-design": Section("Abstract", "", ""),
    "abstract-setting": Section(
        "Abstract", "", "", "the source of the data, its setting and its dates"
    ),
    "abstract-participants": Section("Abstract", "", ""),
    "abstract-outcome": Section("Abstract", "", ""),
    "abstract-results": Section("Abstract", "", ""),
    "abstract-conclusions": Section("Abstract", "", "", "what the results mean"),
    "abstract-registration": Section("Abstract", "", ""),
    "introduction": Section(
        "Introduction", "", "introduction", "the clinical context, and the intended use"
    ),
    "aims": Section("Introduction", "", "introduction"),
    "design": Section(
        "Methods",
        "Study design and participants",
        "design",
        "the setting, the dates and who was eligible",
    ),
    "outcome": Section("Methods", "Outcome", "variables"),
    "predictors": Section("Methods", "Predictors", "variables"),
    "sample-size": Section("Methods", "Sample size", "size", "how the study's size was arrived at"),
    "missing-data": Section("Methods", "Missing data", "missing"),
    "models": Section("Methods", "Models", "models"),
    "analysis": Section("Methods", "Statistical analysis", "measures"),
    "ethics": Section(
        "Methods",
        "Ethical approval",
        "design",
        "who approved the study, and how consent was handled",
    ),
    "involvement": Section(
        "Methods",
        "Patient and public involvement",
        "declarations",
        "how patients were involved, or that they were not",
    ),
    "participants": Section("Results", "Participants", "participants"),
    "final-model": Section("Results", "The final model", "equations"),
    "accuracy": Section("Results", "Diagnostic accuracy", "diagnosis"),
    "performance": Section("Results", "Performance", "performance"),
    "comparisons": Section("Results", "Comparison with other models", "performance"),
    "usefulness": Section("Results", "Clinical usefulness", "performance"),
    "subgroups": Section("Results", "Subgroups", "performance"),
    "interpretation": Section(
        "Discussion", "", "discussion", "the main findings, beside those of other studies"
    ),
    "limitations": Section("Discussion", "Limitations", "limitations", "the study's limitations"),
    "implications": Section(
        "Discussion",
        "Implications",
        "discussion",
        "what should happen next, in practice and in research",
    ),
    "contributors": Section("Declarations", "Contributors", "declarations", "what each author did"),
    "funding": Section("Declarations", "Funding", "declarations", "the funders, and their role"),
    "conflicts": Section(
        "Declarations", "Competing interests", "declarations", "each author's interests"
    ),
    "protocol": Section(
        "Declarations",
        "Protocol and registration",
        "declarations",
        "where they can be found, or that there are none",
    ),
    "data-sharing": Section(
        "Declarations", "Data sharing", "declarations", "how the data can be obtained"
    ),
    "code-sharing": Section("Declarations", "Code sharing", "declarations"),
    "acknowledgements": Section("Declarations", "Acknowledgements", "declarations"),
}
GUIDELINES = {
    "tripod_ai": ("TRIPOD+AI", "BMJ 2024;385:e078378", ""),
    "stard": ("STARD 2015", "BMJ 2015;351:h5527", "stard "),
}  # each one's name, its source, and what its items' keys start with


@cache
def guideline(file: str) -> dict[str, dict[str, dict[str, Any]]]:
    """A checklist's items, by part and key. A key is "3a", or "stard 10a"."""
    source = files("riskwright.reports") / "checklists" / f"{file}.yaml"
    parts = YAML(typ="safe", pure=True).load(source.read_bytes())
    return {
        part: {f"{GUIDELINES[file][2]}{number}": item for number, item in items.items()}
        for part, items in parts.items()
    }


def checklist_items() -> dict[str, dict[str, Any]]:
    """The items of both checklists, by key."""
    parts = (items for file in GUIDELINES for items in guideline(file).values())
    return {key: item for items in parts for key, item in items.items()}
