"""What published and locked models add to a study's variables."""

from dataclasses import dataclass, field

from riskwright.cohort.expressions.expression import Expression
from riskwright.results import Finding
from riskwright.study import Variable


@dataclass
class ImportedVariables:
    """The variables, fill-in values and findings that published and locked models bring.

    The name of a published model's variable begins with the model's name, as in `score.age`.
    """

    dictionary: dict[str, Variable] = field(default_factory=dict)
    derive: dict[str, Expression] = field(default_factory=dict)
    drawn: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    fills: dict[str, float | str] = field(default_factory=dict)
    own: set[str] = field(default_factory=set)  # a lock's variables keep their names

    @property
    def borrowed(self) -> set[str]:
        """The variables that exist only for a published model."""
        return self.derive.keys() - self.own
