"""LocalGLMnet in a study: its options, and its method for one outcome."""

from typing import Any

from pydantic import Field, NonNegativeFloat

from riskwright.arrays import Floats
from riskwright.models.learned import Learned
from riskwright.models.learners.local_glm import LocalGLM, Loss
from riskwright.models.method import method
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.training import Fitted, Training
from riskwright.results.tables.model import Description
from riskwright.study import Section


class LocalOptions(Section):
    units: int = Field(16, ge=1, le=512)
    penalty: NonNegativeFloat | None = None
    l1_ratio: float = Field(0.9, ge=0, le=1)
    loss: Loss = "plain"

    def network(self, seed: int) -> dict[str, Any]:
        return self.model_dump(include=set(LocalOptions.model_fields)) | {"random_state": seed}

    def describe(self) -> Description:
        return Description.of("local_glm", units=self.units, l1_ratio=self.l1_ratio, loss=self.loss)


@method("local_glm")
class LocalMethod(LocalOptions, Learned):
    """A weighted or focal loss distorts risks, so they are then mapped back."""

    costly = True

    def model_post_init(self, _: Any) -> None:
        self.__dict__["to_risk"] = self.to_risk or (self.loss != "plain" and not self.adjust)

    @property
    def has_local_coefficients(self) -> bool:
        return True

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        model = LocalGLM(**self.network(training.seed)).fit(
            x, training.outcome.response(), training.groups
        )
        return model.as_fitted(coding)
