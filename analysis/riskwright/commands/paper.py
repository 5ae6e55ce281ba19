"""A manuscript for a journal, from stored results and the author's text."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import matplotlib

from riskwright.commands.authors_files import latest_manuscript, read_journal
from riskwright.errors import explaining_shortages
from riskwright.render.author.manuscript import Manuscript
from riskwright.render.figures.style import styled
from riskwright.render.paper.files import write_paper
from riskwright.render.paper.journal import Journal
from riskwright.render.paper.manuscript import Paper
from riskwright.render.prose.text import NUMBERS
from riskwright.render.reader import Reader
from riskwright.results import Results, read_results
from riskwright.results.storage.folder import OutputFolder
from riskwright.results.storage.scratch import scratch, user_scratch
from riskwright.tools.quarto import require_quarto

COUNTED = {
    "words": "Words in the main text",
    "abstract_words": "Words in the abstract",
    "key_points_words": "Words in the key points",
    "exhibits": "Tables and figures",
    "references": "References",
    "title_characters": "Characters in the title",
}


@dataclass(frozen=True)
class PaperSummary:
    """What `paper` wrote, and what is left to do. Print it for a summary.

    Attributes
    ----------
    journal : str
        The journal's name.
    files : list of Path
        The files that were written.
    counts : dict of str to int
        The paper's size, under the names of a journal's limits, such as "words".
    limits : dict of str to int
        The limits that the journal sets.
    to_write : dict of str to str
        Each section that still needs the author, with what it needs.
    notices : list of str
        Anything else to attend to, such as a warning that the author has not answered.
    """

    journal: str
    files: list[Path]
    counts: dict[str, int]
    limits: dict[str, int]
    to_write: dict[str, str]
    notices: list[str]

    @property
    def over(self) -> dict[str, int]:
        """By how much each count is over its limit, for those that are."""
        return {
            name: self.counts[name] - most
            for name, most in self.limits.items()
            if self.counts[name] > most
        }

    def __str__(self) -> str:
        lines = [f"For {self.journal}:"]
        for name, count in self.counts.items():
            if name in self.limits or name in ("words", "abstract_words", "exhibits"):
                limit = f" of {self.limits[name]:,}" if name in self.limits else ""
                over = f": {self.over[name]:,} OVER THE LIMIT" if name in self.over else ""
                lines.append(f"  {COUNTED[name]}: {count:,}{limit}{over}")
        if self.to_write:
            lines.append("Still to write, and highlighted in the manuscript:")
            lines += (f"  {name}: {needs}" for name, needs in self.to_write.items())
        return "\n".join([*lines, *self.notices, *(f"Wrote {path}" for path in self.files)])

    __repr__ = __str__


@contextmanager
def composed(results: Results, author: Manuscript, journal: Journal) -> Iterator[Paper]:
    """Yield the paper. Meanwhile, numbers and figures are in the journal's style."""
    fonts = matplotlib.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42})
    with NUMBERS.set(journal.numbers), styled(Reader(results)), fonts:
        yield Paper(results, author, journal)


@explaining_shortages()
def paper(
    folder: str | Path, journal: str | Path | None = None, manuscript: str | Path | None = None
) -> PaperSummary:
    """Write a manuscript to submit, with its supplement, checklist and figures.

    It needs no data, and fits nothing. The files go in `paper/`, within the output folder.

    Parameters
    ----------
    folder : str or Path
        The output folder of a run.
    journal : str or Path, optional
        "generic", "jama", "bmj", "plos-medicine", or a YAML file that describes another journal.
        By default it is the `journal` at the top of your text, or else "generic".
    manuscript : str or Path, optional
        A Markdown file of your own text. By default it is the study's `manuscript`.

    Returns
    -------
    PaperSummary
        The files, the word counts beside the journal's limits, and what is still to write.

    Raises
    ------
    InputError
        If the folder holds no results, if your text or the journal's file has a mistake, or if
        Quarto is missing or fails.
    """
    with (output := OutputFolder(Path(folder))).held():
        results = read_results(folder)
        author, beside = latest_manuscript(Path(folder), results, manuscript)
        rules = (
            read_journal(journal, Path())
            if journal
            else read_journal(author.front.journal or "generic", beside)
        )
        quarto = require_quarto()
        with (
            composed(results, author, rules) as own,
            output.replacing("paper/") as staging,
            scratch(user_scratch()) as work,
        ):
            (target := staging / "paper").mkdir()
            uncited = write_paper(own, target, work, quarto)
            written = sorted(Path(folder, "paper", path.name) for path in target.iterdir())
    answered = author.under("warning")
    notices = [
        *results.notices,
        *(f"The text never cites {name}." for name in uncited),
        *(
            textwrap.fill(
                f"Warning [{f.code}], which the supplement prints: {f.message}",
                100,
                subsequent_indent="  ",
            )
            for f in results.findings
            if f.severity == "warning" and f.code not in answered
        ),
        *(f"Your edited file was kept as {path}" for path in output.set_aside),
    ]
    limits = rules.limits.model_dump(exclude_none=True)
    return PaperSummary(rules.name, written, own.counts, limits, own.to_write, notices)


def starting_point(folder: Path) -> str:
    """Return the paper's generated text, as a file for the author to edit."""
    with composed(read_results(folder), Manuscript(), read_journal("generic", Path())) as own:
        return own.starting_point()
