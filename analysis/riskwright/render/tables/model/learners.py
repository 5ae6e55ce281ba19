"""What searches chose, and a super learner's weights."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.text import NONE, fixed, p_value, sentence, significant
from riskwright.render.reader import Reader
from riskwright.results.tables.model import SearchRow


@exhibit("supplement")
def searches(reader: Reader) -> Iterator[Grid]:
    grid = Grid(
        f"What each search chose{reader.when}.",
        ["Model", "Steps", "Settings"],
        [1, 2, 2.2],
        text_columns=3,
    )
    grid.note = (
        "For the final model. In brackets are how many folds took that step too, and the range of "
        "that setting over folds."
    )
    for row in reader.table(SearchRow):
        folds, steps, settings = row.in_folds, [], []
        for name, value in row.chosen.items():
            each = [fold[name] for fold in folds]
            if name not in row.steps:
                ends = dict.fromkeys(significant(end(each), 3) for end in (min, max) if each)
                varies = any(other != value for other in each)
                settings.append(
                    f"{name} {significant(value, 3)}"
                    + (f" ({' to '.join(ends)})" if varies else "")
                )
            elif value:
                steps.append(row.steps[name] + (f" ({sum(each):.0f}/{len(each)})" if each else ""))
        grid.rows.append(
            [reader.label(row.model), sentence(", ".join(steps)) or "None", "; ".join(settings)]
        )
    if grid.rows:
        yield grid


@exhibit("supplement")
def step_tests(reader: Reader) -> Iterator[Grid]:
    tested = [
        row for row in reader.table(SearchRow) if reader.get("kruskal_wallis", row.model, "cv")
    ]
    if not tested:
        return
    steps = {
        n: label
        for n, label in tested[0].steps.items()
        if any(reader.get("step_gain", r.model, "cv", term=n) for r in tested)
    }
    header = ["Model", *map(sentence, steps.values()), "Any, P"]
    grid = Grid(
        "What each preprocessing step gained in the inner folds.",
        header,
        [1.3, *[1.2] * len(steps), 0.6],
    )
    grid.note = (
        f"The median gain in {' or '.join(dict.fromkeys(row.measure for row in tested))} over "
        "the outer folds, where more is better, with Wilcoxon’s P. The last column is the "
        "Kruskal–Wallis test of all combinations of steps. These are descriptive: folds overlap, "
        "candidates differ in other ways too, and five folds can’t give a P below 0.06."
    )
    for model in (row.model for row in tested):
        gains = (reader.get("step_gain", model, "cv", term=name) for name in steps)
        overall = reader.get("kruskal_wallis", model, "cv")
        cells = (f"{fixed(g.estimate, 4)} ({p_value(g.p)})" if g else NONE for g in gains)
        grid.rows.append([reader.label(model), *cells, p_value(overall.p) if overall else NONE])
    yield grid


@exhibit()
def weights(reader: Reader) -> Iterator[Grid]:
    for name, model in reader.models.items():
        if model.method != "super_learner":
            continue
        grid = Grid(
            f"Weights of {reader.named(name)}{reader.when}.",
            ["Member", "Final model", "Range over folds"],
            [2, 1, 1.2],
        )
        grid.note = (
            "The log odds of a patient’s risk is the intercept plus the sum of each weight times "
            "that member’s log odds."
        )
        for term in ("(intercept)", *model.members):
            final, folds = (
                reader.get("weight", name, sample, term=term) for sample in ("apparent", "cv")
            )
            label = reader.label(term) if term in reader.models else "Intercept"
            spread = f"{fixed(folds.lower, 2)} to {fixed(folds.upper, 2)}" if folds else NONE
            grid.rows.append([label, fixed(final.estimate, 3) if final else NONE, spread])
        yield grid


@exhibit("supplement")
def importance_table(reader: Reader) -> Iterator[Grid]:
    for model in (each.model for each in reader.study.importance):
        kinds = {"gain": "gain", "permutation_importance": "permutation"}
        kinds = {
            name: label
            for name, label in kinds.items()
            if reader.get(f"{name}_concordance", model, "cv")
        }
        header = ["Predictor", *(f"Rank by {label} (range)" for label in kinds.values())]
        grid = Grid(
            f"Ranks of the leading predictors of {reader.named(model)}, over the folds.",
            header,
            [1.6] + [1] * len(kinds),
        )
        for name in leading(reader, model, 30):
            ranks = (reader.get(f"{kind}_rank", model, "cv", term=name) for kind in kinds)
            grid.rows.append(
                [
                    reader.variable(name),
                    *(f"{r.estimate:g} ({r.lower:g} to {r.upper:g})" if r else NONE for r in ranks),
                ]
            )
        agreements = (reader.get(f"{kind}_concordance", model, "cv") for kind in kinds)
        grid.rows.append(
            [
                "Kendall’s W, all predictors",
                *(fixed(w.estimate, 2) if w else NONE for w in agreements),
            ]
        )
        grid.note = (
            "Ranks are medians. Kendall’s W is 1 if every fold ranks alike; folds share training "
            "rows, so it flatters stability."
        )
        if kinds:
            yield grid


def leading(reader: Reader, model: str, most: int) -> list[str]:
    """By gain in the final model, or else by permutation."""
    found = reader.results.select(measure="gain", model=model, sample="apparent")
    found = found or reader.results.select(measure="permutation_importance", model=model)
    return [row.term for row in sorted(found, key=lambda row: -row.estimate)[:most]]
