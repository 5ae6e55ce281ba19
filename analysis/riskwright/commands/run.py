"""One run: plan, fit, analyse, check, write."""

from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from riskwright.analyses import analyses_named
from riskwright.commands.authors_files import manuscript_of
from riskwright.commands.report import FORMATS, Publisher
from riskwright.crosscheck import RCheck
from riskwright.disclosure import suppress
from riskwright.errors import FitError, InputError, explaining_shortages
from riskwright.planning.build import make_plans
from riskwright.planning.provenance import provenance
from riskwright.render.documents.notebook import Report
from riskwright.render.prose.findings.base import worded
from riskwright.results import Results
from riskwright.results.storage.folder import OutputFolder
from riskwright.results.storage.scratch import clear_stale, user_scratch
from riskwright.study import Study, load_study
from riskwright.tools.r import require_r
from riskwright.validation.plan import Analysis, Plan
from riskwright.validation.running.cache import Cache
from riskwright.validation.running.cluster import Cluster
from riskwright.validation.running.runner import Progress, Runner
from riskwright.validation.running.threads import one_thread
from riskwright.validation.running.workers import Local


@explaining_shortages()
def run(
    study: str | Path | Mapping[str, Any] | Study,
    data: Any = None,
    *,
    models: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    to: str | Iterable[str] = FORMATS,
    r: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    certificate: str | Path | None = None,
    allow_unencrypted: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Run a study: fit its models, validate them, and return the results.

    Parameters
    ----------
    study : str, Path or mapping
        The path of a study file, or a mapping with the same keys.
    data : DataFrame, str or Path, optional
        The development data, in place of the study's own `data`.
    models : mapping, optional
        Models to add to the study's, by name. Each is an entry as a study file would have it, or
        a scikit-learn classifier.
    out : str or Path, optional
        The folder in which to write the results and the report. Finished fits are kept there, and
        the next run reuses them. By default nothing is written.
    to : str or iterable of str, default ("html", "pdf", "docx")
        The formats of the report, as a list or joined by commas. "none" writes the results alone.
    r : bool, default False
        Whether to compute the estimates again in R. `results.run["r_check"]` then says whether R
        agrees.
    jobs : int, optional
        The most worker processes to use. The estimates do not depend on it.
    scheduler : str, optional
        The address of a Dask cluster to fit on, such as `tls://host:8786`.
    certificate : str or Path, optional
        The file from `riskwright certificate` that the cluster was started with. Without it,
        Dask's own TLS settings are used.
    allow_unencrypted : bool, default False
        Whether to accept an unencrypted address on another machine, which is otherwise refused.
    progress : callable, optional
        Called with the name of the current step, the amount done, and the total (0 if unknown).

    Returns
    -------
    Report
        The `Results`, which also display in a notebook. `estimates` is a data frame of every
        estimate with its interval, and `findings` lists what should temper trust in them.

    Raises
    ------
    InputError
        If the study or its data are wrong, if a model can't be fitted, if another run is writing
        to `out`, or if memory or disk space runs out.

    References
    ----------
    Collins GS, Moons KGM, Dhiman P, et al. (2024). TRIPOD+AI statement: updated guidance for
    reporting clinical prediction models that use regression or machine learning methods. BMJ
    385:e078378.
    """
    if not scheduler and (certificate or allow_unencrypted):
        raise InputError(
            "--certificate and --allow-unencrypted are for a cluster. Add --scheduler."
        )
    workers: Cluster | Local = Local(jobs)
    if scheduler:
        workers = Cluster(scheduler, Path(certificate) if certificate else None, allow_unencrypted)
    clear_stale(user_scratch())
    if not isinstance(study, Study):
        study = load_study(study, data, models)
    elif data is not None or models:
        raise InputError("This study is already loaded. Give `data` and `models` to `load_study`.")
    folder = None if out is None else OutputFolder(Path(out))
    with folder.held() if folder else nullcontext():
        return _run(study, folder, to, r, workers, progress or (lambda *_: None))


def _run(
    study: Study,
    folder: OutputFolder | None,
    to: str | Iterable[str],
    r: bool,
    workers: Cluster | Local,
    step: Progress,
) -> Report:
    step("Reading the data", 0, 0)
    manuscript = manuscript_of(study)
    plan, *others = make_plans(study)
    if r and not plan.kind.checked_in_r:
        raise InputError(
            "R can't check the results for this study's `type` of outcome. Remove --r."
        )
    publisher = Publisher(folder, to, store=True) if folder else None
    check = RCheck(require_r()) if r else None
    analyses = analyses_named(plan.kind.analyses)
    cache = Cache(folder.path / "private" / "cache") if folder else None
    runner = Runner(workers, cache, step)
    results = analyse(plan, [*analyses, *filter(None, [check])], runner)
    of_others = {}
    for other in others:
        analyses = analyses_named(other.kind.analyses_as_other)
        of_others[other.outcome_name] = analyse(other, [*analyses, *filter(None, [check])], runner)
    if study.spec.min_cell:
        suppress([results, *of_others.values()], study.spec.min_cell)
    for name, own in of_others.items():
        results.add_outcome(name, own)
    results.findings = worded(results.findings)
    results.run["versions"] |= check.versions if check else {}
    results.run["r_check"] = check.status if check else "not run"
    if check and check.failure:
        results.notices.append(check.failure)
    results.notices += workers.notices
    if runner.reused:
        results.notices.append(
            f"{runner.reused:,} fits were unchanged, and were reused from an earlier run."
        )
    if publisher:
        step("Writing the report" if publisher.formats else "Writing the results", 0, 0)
        publisher.publish(results, manuscript)
    if cache:
        cache.prune()
    return Report(**vars(results))


def analyse(plan: Plan, analyses: list[Analysis], runner: Runner) -> Results:
    needs = [need for each in analyses if hasattr(each, "needs") for need in each.needs(plan)]
    try:
        fits = runner.run(plan.cohort, needs)
    except FitError as error:
        family = plan.origins[error.model].family if error.model in plan.origins else error.model
        raise FitError(f"{plan.study.document.where(('models', family))}: {error}") from None
    results = Results(provenance(plan))
    with one_thread():
        for analysis in analyses:
            runner.progress(
                "Checking against R" if isinstance(analysis, RCheck) else "Measuring", 0, 0
            )
            for result in list(analysis.results(plan, fits, results)):
                results.add(result)
    return results
