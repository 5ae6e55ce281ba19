"""The real example, with the user's own text everywhere that it can be."""

import pandas as pd
import pytest
from ruamel.yaml import YAML

from helpers import command

ODD = [
    f'{n} {{{{< env PLANTED >}}}} *a* $x^$ <b>b</b> @fig-x #c[d] |\\ "q" `e` }}' for n in "TLMRVS"
]
TEXT = """\
# 3a. Context
Costs > $5 & `{r} 1` <!-- a note --> *matter* [@mine; @tripod]. See @fig-flow.

# 25. Meaning
Among {{patients}} patients the AUC was {{auc model=boosted sample=cv}}.
"""
BIB = "@article{mine, author = {Kaplan, E. L.}, title = {Incomplete observations}, year = 1958}"


def render_demo(folder):
    assert command("example", "nhefs", folder).status == 0
    patients = pd.read_csv(folder / "nhefs.csv")
    patients.assign(seqn=[f"MRN{n:05}" for n in patients.index]).to_csv(
        folder / "nhefs.csv", index=False
    )
    (folder / "text.md").write_text(TEXT)
    (folder / "my.bib").write_text(BIB)
    study = YAML(typ="safe").load(folder / "study.yaml")
    own = {
        "age": {"label": ODD[1]},
        "bmi": {"label": "LABEL"},
        "race": {"levels": {0: "White", 1: ODD[4]}},
    }
    study |= {"title": ODD[0], "authors": [ODD[5]], "source": "SOURCE", "manuscript": "text.md"}
    study |= {"bibliography": "my.bib", "dictionary": [study["dictionary"], own]}
    study["models"] = {ODD[2]: {"method": "logistic", "predictors": ["age", "sex"]}} | study[
        "models"
    ]
    del study["models"]["basic"]
    study["exclude"].append({"when": "seqn = 'MRN00007'", "reason": ODD[3]})
    YAML().dump(study, folder / "study.yaml")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLANTED", "leaked")
        ran = command("run", folder / "study.yaml", "--r", "--jobs", 1)
    assert ran.status == 0, ran.err
    return folder / "study-output"
