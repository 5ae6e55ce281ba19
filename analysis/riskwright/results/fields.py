"""The base of every typed result, and the field types that tell `min_cell` what to keep back.

A whole number is declared as one of these, and never as a bare `int`:

- `Count`: a number of patients or records. It is withheld if it is small.
- `RoundedCount`: one of many counts in a figure. It is rounded to a multiple of `min_cell`.
- `HiddenCount`: a count that could be subtracted from a published one. It is always withheld.
- `NonPatientCount`: a number of anything else, such as folds or sites. It is always shown.

`HiddenNumber` is a share or a ratio from which a count follows. It is always withheld.
"""

from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationInfo,
    WithJsonSchema,
    WrapValidator,
)

from riskwright.results.withheld import STORED, WITHHELD


class Record(BaseModel):
    """Named, typed fields that are checked when a record is made and when it is read back."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    def under_min_cell(self, min_cell: int) -> Self:
        """A copy in which each count is withheld or rounded, as its field's type declares."""
        return self.model_validate(self.model_dump(), context={"min_cell": min_cell})


def _under_min_cell(rule: Callable[[Any, int], Any]) -> WrapValidator:
    """`rule` takes the number and `min_cell`, and gives what may be shown."""

    def validate(value: Any, as_number: Callable[[Any], Any], info: ValidationInfo) -> Any:
        if value is WITHHELD or (isinstance(value, dict) and value == STORED):
            return WITHHELD
        number = as_number(value)
        return rule(number, info.context["min_cell"]) if info.context else number

    return WrapValidator(validate)


_WRITE = PlainSerializer(lambda value: STORED if value is WITHHELD else value, Any)
_INTEGER, _NUMBER = (
    WithJsonSchema({"anyOf": [{"type": name}, {"const": STORED}]}) for name in ("integer", "number")
)
_IF_SMALL = _under_min_cell(lambda count, min_cell: WITHHELD if 0 < count < min_cell else count)
_ROUNDED = _under_min_cell(lambda count, min_cell: min_cell * round(count / min_cell))
_ALWAYS = _under_min_cell(lambda *_: WITHHELD)

Count = Annotated[int, _IF_SMALL, _WRITE, _INTEGER]
RoundedCount = Annotated[int, _ROUNDED, _WRITE, _INTEGER]
HiddenCount = Annotated[int, _ALWAYS, _WRITE, _INTEGER]
HiddenNumber = Annotated[float, _ALWAYS, _WRITE, _NUMBER]
# Numbers that are shown unless a rule of disclosure/ finds that a count follows from them.
Withholdable = Annotated[float, _under_min_cell(lambda number, _: number), _WRITE, _NUMBER]
WithholdableInt = Annotated[int, _under_min_cell(lambda number, _: number), _WRITE, _INTEGER]
NonPatientCount = Annotated[int, Field(ge=0)]
