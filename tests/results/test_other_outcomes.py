from helpers import run, values


def test_another_outcome_gives_what_a_study_of_its_own_gives(cohort):
    frame, keys = (
        cohort.assign(z=(cohort.risk > 0.3) ^ (cohort.index % 5 == 0)),
        {"validation": "cv"},
    )
    both, alone = (
        run(frame, other_outcomes=[{"outcome": "z"}], **keys),
        run(frame, outcome="z", **keys),
    )
    assert values(both, "auc", outcome="z") == values(alone, "auc")
    assert values(both, "auc", outcome="y") == values(run(frame, **keys), "auc")
