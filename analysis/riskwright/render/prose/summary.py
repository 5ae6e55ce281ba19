"""What the command line prints after a run."""

import textwrap

from riskwright.render.diagnosis import IndexTest
from riskwright.render.kinds.base import kind_of
from riskwright.render.prose.text import with_interval
from riskwright.render.reader import Reader
from riskwright.results import Results
from riskwright.results.tables.performance import RCheckRow


def summary(results: Results) -> str:
    """The cohort's size, each model's main estimates and the findings, as lines of plain text."""
    reader = Reader(results)
    flow, width = reader.flows[0], max(len(reader.label(model)) for model in reader.models)
    kind, lines = kind_of(reader), ["SIMULATED DATA"] if reader.study.simulated else []
    counts = filter(None, [kind.outcomes_in(flow), reader.size(flow)])
    lines.append(f"{reader.outcome}: {' in '.join(counts)}")
    if having := reader.with_event(flow):
        lines.append(f"Counting each patient once, {having} had at least one.")
    for view in reader.views:
        lines += [
            "",
            f"{view.title or 'As given'}{view.when if view.when == reader.when else ''}, with 95% "
            "intervals",
        ]
        for model, sample in view.samples.items():
            cells = (
                f"{name} {with_interval(e)}"
                for name, m in kind.main_measures(view).items()
                if (e := reader.get(m, model, sample))
            )
            lines.append(f"  {reader.label(model):{width}}  {'   '.join(cells)}")
    if (test := IndexTest.of(reader)) and test.verdict:
        lines += ["", textwrap.fill(test.verdict, 100)]
    for other in reader.others:
        view = other.views[0]
        lines += ["", f"{other.outcome}: {(view.title or 'As given').lower()}{view.when}"]
        found = ((m, other.get(other.lead, m, sample)) for m, sample in view.samples.items())
        lead = other.measures[other.lead]
        lines += [
            f"  {other.label(model):{width}}  {lead} {with_interval(each)}" for model, each in found
        ]
    lines.append("")
    for finding in results.findings:
        lines.append(
            textwrap.fill(
                f"{finding.severity.capitalize()}: {finding.message}", 100, subsequent_indent="  "
            )
        )
    if results.run["r_check"] == "agrees":
        lines.append(f"R agrees on all {len(reader.table(RCheckRow)):,} quantities.")
    return "\n".join(lines).translate(str.maketrans("\u00a0−—’“”", ' --\'""'))
