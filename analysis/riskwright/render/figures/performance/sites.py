"""Each site's performance when it was left out, and what is missing where."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.lines import Line2D

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.interval_rows import draw_interval, stripe_rows, text_column
from riskwright.render.figures.performance.subgroups import measure_axis
from riskwright.render.figures.style import GREY, legend_below, page, point_style, wrap
from riskwright.render.reader import Reader
from riskwright.results import Estimate
from riskwright.results.headcount import RECORD
from riskwright.results.tables.cohort import SiteRow
from riskwright.results.withheld import MARK

MOST_SITES, MOST_MODELS, MOST_PREDICTORS = 40, 3, 40
POOLED, NEW = "A typical site", "A new site"


@exhibit()
def site_forest(reader: Reader) -> Iterator[Drawing]:
    measured = {e.model for e in reader.results.select(analysis="sites")}
    for models in batches([m for m in reader.featured if m in measured], MOST_MODELS):
        measures = ["auc"]
        if any(reader.models[m].scale == "risk" for m in models):
            measures += ["calibration_slope", "oe_ratio"]
        rows = reader.results.select(analysis="sites", horizon=reader.horizon)
        sizes = {e.split: e for e in rows if e.split and e.measure == "auc"}
        largest = sorted(sizes, key=lambda site: -float(sizes[site].n or 0))[:MOST_SITES]
        sites = [site for site in sizes if site in largest]
        # By row, because a site may have any name, even that of the last rows.
        found = {(e.model, e.measure, sites.index(e.split)): e for e in rows if e.split in sites}
        pooled, new = len(sites), len(sites) + 1
        found |= {
            (m, name, pooled): e
            for m in models
            for name in measures
            if (e := reader.within_sites(name, m))
        }
        found |= {(e.model, e.measure, new): e for e in rows if e.variant == "prediction interval"}
        row = 0.1 + 0.065 * len(models)
        figure = page(row * (len(sites) + 2) + 0.55)
        labels, *panels = figure.subplots(
            1, 1 + len(measures), width_ratios=[1.5] + [3 / len(measures)] * len(measures)
        )
        stripe_rows([labels, *panels], [1] * (len(sites) + 2))
        text_column(labels)
        for y, name in enumerate([*sites, POOLED, NEW]):
            labels.text(
                0.03, y, wrap(name, 17, 1), va="center", weight="bold" if y >= len(sites) else None
            )
            if y < len(sites):
                size = f"{sizes[name].events:,} / {sizes[name].n:,}"
                labels.text(0.97, y, size, va="center", ha="right", color=GREY, fontsize="small")
        offsets = (np.arange(len(models)) - (len(models) - 1) / 2) * 0.065 / row
        for axes, measure in zip(panels, measures, strict=True):
            placed: list[tuple[float, str, int, Estimate]] = [
                (y + offset, model, y, found[model, measure, y])
                for y in range(new + 1)
                for offset, model in zip(offsets, models, strict=True)
                if (model, measure, y) in found
            ]
            measure_axis(axes, measure, [e for *_, e in placed])
            axes.set_xlabel(reader.measures[measure])
            axes.axhline(len(sites) - 0.5, color=GREY, linewidth=0.5)
            for height, model, y, estimate in placed:
                draw_interval(
                    axes,
                    height,
                    estimate,
                    point_style(reader, model) | ({"marker": ""} if y == new else {}),
                )
        if len(models) > 1:
            legend_below(
                figure,
                [(Line2D([], [], **point_style(reader, m)), reader.label(m)) for m in models],
            )
        counts = "records" if reader.unit == RECORD else "size"
        without = ", of a model built without it" if reader.fitted else ""
        fewer = (
            f" Only the {MOST_SITES} largest sites are shown." if len(sizes) > MOST_SITES else ""
        )
        yield Drawing(
            figure,
            f"Performance{reader.when} at each site, with its events and {counts}{without}. "
            "Lines are 95% confidence intervals, except the last, which is the "
            "95% prediction interval for a new site. An arrowhead marks one that runs off its "
            f"axis.{fewer}",
            "Forest plots of performance by site.",
        )


@exhibit("supplement")
def site_gaps(reader: Reader) -> Iterator[Drawing]:
    sites = reader.table(SiteRow)
    if not sites or not (names := list(sites[0].missing)[:MOST_PREDICTORS]):
        return
    shares = 100 * np.array(
        [[float(site.missing[name] / (site.n or math.nan)) for site in sites] for name in names]
    )
    figure = page(0.9 + 0.2 * len(names), min(2.2 + 0.55 * len(sites), 6.5))
    axes = figure.add_subplot()
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=100, edgecolors="white", linewidth=0.5)
    axes.set_xticks(
        np.arange(len(sites)) + 0.5,
        [wrap(s.site, 16, 1) for s in sites],
        rotation=40,
        ha="right",
    )
    axes.set_yticks(
        np.arange(len(names)) + 0.5, [wrap(reader.variable(name), 30, 1) for name in names]
    )
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for (y, x), share in np.ndenumerate(shares if len(sites) <= 20 else []):
        said = MARK if np.isnan(share) else f"{share:.0f}"
        axes.text(
            x + 0.5,
            y + 0.5,
            said,
            ha="center",
            va="center",
            fontsize="small",
            color="white" if share > 55 else None,
        )
    yield Drawing(
        figure,
        "Missing values (%) at each site. Darker is more."
        + (
            f" Only {len(names)} of the {len(sites[0].missing):,} predictors are shown."
            if len(sites[0].missing) > len(names)
            else ""
        )
        + (
            " They come from rounded counts, and [c] marks a site that is too small to show."
            if reader.study.min_cell
            else ""
        ),
        "A heat map of missing values by site.",
    )
