import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.naive_bayes import GaussianNB

import riskwright
from helpers import run_timed, simulate_timed
from riskwright.models.preprocessing.term_names import Part, term_names

TEXTS = st.text("a=:'`", min_size=1, max_size=3) | st.just("intercept")
PARTS = st.builds(Part, TEXTS, TEXTS) | st.builds(Part, TEXTS, st.none(), st.integers(0, 2))


@given(st.sets(st.lists(PARTS, min_size=1, max_size=2).map(tuple), max_size=40))
def test_no_two_terms_share_a_name(terms):
    terms |= {(Part(name),) for name in term_names(terms).values()}
    assert len({"intercept", *term_names(terms).values()}) == len(terms) + 1


def test_only_a_name_that_clashes_is_quoted():
    terms = [Part("sex", "M"), Part("sex=M"), Part("a:b"), Part("age", ">=65"), Part("intercept")]
    names = term_names((part,) for part in terms).values()
    assert list(names) == ["sex=M", "`sex=M`", "a:b", "age=>=65", "`intercept`"]


def test_awkward_columns_give_what_plain_ones_give(here):
    awkward = {"c0": "stage=II", "c1": "x0'", "c2": "x0:x1", "c3": "intercept"}
    plain = simulate_timed(300)
    plain[list(awkward)] = np.random.default_rng(1).normal(size=(300, 4))
    terms = {"splines": {"x0": 3}, "interactions": [["x0", "x1"]]}
    models = {name: {"method": name, **terms} for name in ("cox", "logistic")}
    models |= {"ridge": {"method": "ridge", "penalty": 0.1, **terms}, "own": GaussianNB()}
    found, risks = [], []
    for out, names in (("plain", {}), ("awkward", awkward)):
        data = plain.rename(columns=names)
        predictors = ["x0", "x1", "stage", *(names.get(name, name) for name in awkward)]
        results = run_timed(data, out=out, predictors=predictors, models=models)
        found.append(
            results.estimates.query("analysis in ('regression', 'terms', 'proportional_hazards')")
        )
        files = sorted(here.glob(f"{out}/*/models/*.yaml"))
        risks.append(pd.concat(riskwright.predict(file, data).risk for file in files))
    assert_allclose(found[1].estimate, found[0].estimate, rtol=1e-12)
    assert not found[1].duplicated(["model", "measure", "term", "variant", "horizon"]).any()
    assert len(risks[0]) == 4 * 300
    assert_allclose(*risks, rtol=1e-12)
