"""A regression's predictors as wholes: joint tests, and how often each is kept."""

from collections.abc import Iterator

from scipy.special import chdtrc

from riskwright.render.exhibits import INDENT, Grid, exhibit
from riskwright.render.prose.text import NONE, fixed, p_value, whole_number
from riskwright.render.reader import Reader
from riskwright.results import Estimate

MOST_TERMS = 80


@exhibit("supplement")
def term_tests(reader: Reader) -> Iterator[Grid]:
    for model in reader.featured:
        about = reader.models[model]
        tests = [
            t
            for t in reader.results.select(measure="wald_chi2", model=model)
            if t.horizon in (None, reader.horizon)
        ]
        if not tests or len(tests) > MOST_TERMS or len(about.terms) == len(about.predictors):
            continue
        grid = Grid(
            f"Joint tests of the terms of {reader.named(model)}.",
            ["Term", "χ²", "df", "P"],
            [3, 0.8, 0.6, 0.8],
        )
        grid.note = "Wald tests." + (
            " A predictor’s includes its interactions." if about.interactions else ""
        )
        freedom = [
            reader.get("degrees_of_freedom", model, "apparent", term=t.term, variant=t.variant)
            for t in tests
        ]
        if any(map(_is_f_test, tests, freedom, strict=True)):
            grid.note += (
                " P comes from an F distribution, which allows for the number of clusters or "
                "imputations, and so is larger than that of the χ²."
            )
        for test, df in zip(tests, freedom, strict=True):
            name = reader.block(model, test.term)
            grid.rows.append(
                [
                    INDENT + "Nonlinear part" if test.variant else name,
                    grid.cell(test),
                    whole_number(df),
                    p_value(test.p),
                ]
            )
        yield grid


def _is_f_test(test: Estimate, freedom: Estimate | None) -> bool:
    """Whether its P is larger than the χ² distribution would give."""
    return bool(freedom and test.p > chdtrc(freedom.estimate, test.estimate) * (1 + 1e-6))


@exhibit("supplement")
def selection(reader: Reader) -> Iterator[Grid]:
    for model in reader.featured:
        schemes = [
            s
            for s in reader.schemes
            if reader.results.select(measure="share_selected", model=model, sample=s.name)
        ]
        if schemes:
            about = reader.models[model]
            header = ["Predictor", "Final model", *(f"{s.label}, %" for s in schemes)]
            grid = Grid(
                f"How often {reader.named(model)} kept each predictor.",
                header,
                [2] + [1] * (len(header) - 1),
            )
            for name in about.candidates[:MOST_TERMS]:
                shares = (reader.get("share_selected", model, s.name, term=name) for s in schemes)
                kept = "Kept" if name in (*about.predictors, *about.strata) else "Removed"
                grid.rows.append(
                    [
                        reader.variable(name),
                        kept,
                        *(fixed(100 * s.estimate, 0) if s else NONE for s in shares),
                    ]
                )
            yield grid
