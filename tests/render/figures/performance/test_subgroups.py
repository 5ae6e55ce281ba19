from drawn import (
    MEASURE_AXES,
    RISK_MODELS,
    SAMPLES,
    SHARED_RUNS,
    assert_interval,
    draw,
    legend,
    texts_at,
)

pytestmark = SHARED_RUNS


def test_each_row_has_its_subgroups_size_and_each_models_interval(binary):
    for view, drawing in zip(SAMPLES, draw("subgroups", binary), strict=True):
        (names, *panels), entries = drawing.figure.axes, legend(drawing.figure)
        assert [axes.get_xlabel() for axes in panels] == list(MEASURE_AXES)
        for row, (level, label) in enumerate({"F": "Female", "M": "Male"}.items()):
            name, size = texts_at(names, row)
            assert name.startswith("Sex as") and name.endswith(f": {label}")
            if view != "abroad":
                own = binary.frame[binary.frame.sex == level]
                assert size == f"{own.y.sum()} events in {len(own)}"
            key = {"sample": view, "group": f"sex={level}"}
            for axes, measure in zip(panels, MEASURE_AXES.values(), strict=True):
                for model, entry in RISK_MODELS.items():
                    found = binary.results.get(measure, model=model, **key)
                    assert_interval(axes, row, found, entries[entry])
            key |= {"sample": "validation"} if view == "corrected" else {}
            found = binary.results.get("auc", model="score", **key)
            assert_interval(panels[0], row, found, entries["Score"])
