"""A new regression family needs one file. These two are defined here, and nowhere else."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import ndtr

import riskwright
from helpers import run, simulate, source_text, stored_rows
from riskwright.errors import InputError
from riskwright.models import METHODS
from riskwright.models.base.links import LINKS, Link, register_link
from riskwright.models.method import method
from riskwright.models.regression.glm import GeneralisedLinear
from riskwright.models.regression.linear import FittedLinear

PROBIT = Link("probit", ndtr, "risk = Φ(sum of coefficient * term)")
LOG = Link(
    "log",
    lambda linear: np.exp(linear).clip(max=1),
    "risk = exp(sum of coefficient * term), up to 1",
    ratio="risk_ratio",
)
FAMILIES = {
    "probit": (PROBIT, sm.families.Binomial(sm.families.links.Probit())),
    "poisson": (LOG, sm.families.Poisson()),
}


class Family(GeneralisedLinear):
    @property
    def link(self):
        return FAMILIES[self.method][0]

    def describe(self):
        return f"a {self.method} regression"

    def glm(self, y, x, offset=None):
        return sm.GLM(y, x, FAMILIES[self.method][1], offset=offset).fit(tol=1e-12)

    def intercept(self, offset, y):
        return self.glm(y, np.ones(len(y)), offset).params[0]

    def learn(self, coding, x, training):
        fit = self.glm(training.outcome.response(), np.column_stack([np.ones(len(x)), x]))
        covariance = -np.linalg.inv(fit.model.hessian(fit.params))
        return FittedLinear.of(
            coding,
            fit.params,
            self.link,
            estimator=fit,
            covariance=covariance,
            likelihood_ratio=fit.null_deviance - fit.deviance,
            influence=fit.model.score_obs(fit.params) @ covariance,
        )


@pytest.fixture(autouse=True)
def registered():
    """A file in the package would call `method` and `register_link` at its top level."""
    method(*FAMILIES)(Family)
    for link, _ in FAMILIES.values():
        register_link(link)
    yield
    for name, (link, _) in FAMILIES.items():
        del METHODS[name]
        LINKS.pop(link.name, None)


PATIENTS = simulate(400, signal=0.5).assign(site=np.arange(400) % 20)
X = sm.add_constant(PATIENTS[["x0", "x1"]])
REFERENCES = {"probit": sm.Probit, "poisson": sm.Poisson}


def reference(name, **options):
    return REFERENCES[name](PATIENTS.y, X).fit(disp=False, **options)


def study(model, data=PATIENTS, out=None, **keys):
    return run(data, out, predictors=["x0", "x1"], models={"m": model}, **keys)


def column(results, measure, field="estimate"):
    return [getattr(row, field) for row in results.select(measure=measure, variant="")]


@pytest.mark.parametrize("name", FAMILIES)
def test_a_new_family_is_fitted_validated_reported_and_stored(name, tmp_path, svg_only):
    results = study({"method": name}, out=tmp_path / "out", validation="cv")
    expected = reference(name)
    assert_allclose(column(results, "coefficient"), expected.params, atol=1e-7)
    assert_allclose(column(results, "coefficient", "se"), expected.bse, atol=1e-7)
    assert_allclose(column(results, "coefficient", "lower"), expected.conf_int()[0], atol=1e-7)
    assert_allclose(column(results, "likelihood_ratio_chi2"), expected.llr)
    ratios = np.exp(expected.params[1:]) if name == "poisson" else []
    assert_allclose(column(results, "risk_ratio"), ratios, atol=1e-7)
    assert not results.select(measure="odds_ratio")
    assert results.get("auc", sample="cv").lower > 0.5

    (row,) = stored_rows(results, "models")
    assert (row["link"], row["libraries"]) == (FAMILIES[name][0].name, ["statsmodels"])
    assert not row["calculator"]  # which knows only log odds and log hazards
    stored = tmp_path / "out" / row["file"]
    assert FAMILIES[name][0].formula in stored.read_text(encoding="utf-8")
    found = riskwright.predict(stored, PATIENTS).risk
    assert_allclose(found, expected.predict(X).clip(upper=1), atol=1e-7)
    assert f"was a {name} regression" in source_text(results, tmp_path / "report")


def test_it_has_cluster_robust_errors():
    clustered = {"groups": PATIENTS.site, "use_correction": False}
    expected = reference("probit", cov_type="cluster", cov_kwds=clustered).bse * np.sqrt(20 / 19)
    results = study({"method": "probit"}, cluster="site")
    assert_allclose(column(results, "coefficient", "se"), expected, atol=1e-7)


def test_it_can_be_shrunk():
    results, whole = study({"method": "probit", "shrink": "heuristic"}), reference("probit")
    slopes = whole.params[1:] * (1 - 2 / whole.llr)
    offset = X[["x0", "x1"]] @ slopes
    level = sm.Probit(PATIENTS.y, X[["const"]], offset=offset.to_numpy()).fit(disp=False).params
    assert_allclose(column(results, "coefficient"), [*level, *slopes], atol=1e-7)


def test_it_is_pooled_over_imputations():
    data = PATIENTS.assign(x0=PATIENTS.x0.mask(PATIENTS.index % 3 == 0))
    results = study({"method": "probit"}, data, missing="multiple")
    slope = results.get("coefficient", term="x0")
    assert "Rubin" in slope.method
    assert slope.se > reference("probit").bse.x0


def test_a_stored_link_that_is_not_registered_is_refused(tmp_path):
    study({"method": "probit"}, out=tmp_path)
    del LINKS["probit"]
    with pytest.raises(InputError, match="there is no link 'probit'"):
        riskwright.predict(tmp_path / "results/models/m.yaml", PATIENTS)
