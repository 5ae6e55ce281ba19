import pytest

from riskwright import InputError
from riskwright.measures import estimate


@pytest.mark.parametrize(
    ("name", "argument"),
    [
        ("predicted_risk", {"decile": 0}),
        ("partial_auc", {"floor": 80}),
        ("precision_at_sensitivity", {"sensitivity": 90}),
    ],
)
def test_an_impossible_argument_is_refused(name, argument):
    with pytest.raises(InputError, match=next(iter(argument))):
        estimate(name, [0, 1, 0, 1], [0.1, 0.4, 0.5, 0.8], **argument)
