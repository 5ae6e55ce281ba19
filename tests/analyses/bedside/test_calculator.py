"""The offline calculator, in a real browser."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import riskwright
from browser import answer, needs_browser
from helpers import run, run_reference, simulate

pytestmark = needs_browser
TYPIST = """<script>
const said = PATIENTS.map((patient) => {
  for (const field of document.querySelectorAll("input, select")) {
    const value = patient[field.dataset.name];
    if (field.options) field.selectedIndex = [...field.options].findIndex((o) => o.text === value);
    else field.value = value;
    field.dispatchEvent(new Event("input", {bubbles: true}));
  }
  const risks = [...document.querySelectorAll("[data-risk]")].map((p) => +p.dataset.risk);
  return risks.length ? risks : document.querySelector("#result").textContent;
});
document.body.textContent = `RESULT ${JSON.stringify([document.title, said])} END`;
</script>"""
DERIVE = {
    "capped": "least(age, 70) / 10 + if(sex = 'F' and marker > 1, ln(marker), 0)",
    "band": "case when marker between 0.5 and 1 then 'mid' "
    "when stage in ('II', 'III') then 'late' else 'other' end",
}


def typed_in(page, patients):
    script = TYPIST.replace("PATIENTS", patients.to_json(orient="records"))
    return answer(page.read_text(encoding="utf-8"), script)


@pytest.mark.parametrize(
    ("column", "model"),
    [
        (
            "y",
            {"method": "logistic", "splines": {"marker": 3}, "interactions": [["capped", "sex"]]},
        ),
        ("dead", {"method": "cox", "strata": "sex", "shrink": "heuristic"}),
        ("status", {"method": "lasso"}),
        ("dead", {"method": "logistic"}),
    ],
)
def test_it_gives_the_risks_of_predict(cohort, timed, here, column, model):
    keys = {
        "derive": DERIVE,
        "predictors": ["capped", "marker", "sex", "band"],
        "models": {"m": model},
        "out": "out",
    }
    data = cohort if column == "y" else timed
    run(data, **keys) if column == "y" else run_reference(
        data, column, {"horizon": [6, 24]}, **keys
    )
    _, risks = typed_in(Path("out/results/models/m.html"), data[:40])
    assert_allclose(
        risks, riskwright.predict("out", data[:40]).filter(like="risk"), atol=1e-9, rtol=0
    )


def test_it_refuses_what_predict_refuses_and_keeps_text_as_text(cohort, here):
    label = "</script><b>x"
    run(cohort, out="out", dictionary={"age": {"range": [18, 110]}, "y": {"label": label}})
    title, said = typed_in(
        Path("out/results/models/m.html"), cohort[:3].assign(age=[250, "6,5", ""])
    )
    assert "&lt;/script&gt;&lt;b&gt;x" in title
    assert said == [
        "age must be from 18 to 110.",
        "age must be a number, with a point for decimals.",
        "Enter age.",
    ]


def test_the_file_does_not_depend_on_the_order_of_a_set(tmp_path):
    rng, names = np.random.default_rng(0), list("fedcba")
    patients = simulate(200).assign(**{name: rng.choice(list("uvw"), 200) for name in names})
    run(patients, tmp_path, predictors=names)
    page = (tmp_path / "results/models/m.html").read_text(encoding="utf-8")
    assert json.dumps({name: list("uvw") for name in sorted(names)}) in page
