"""A fitted regression as bare equations, for use at the bedside."""

from dataclasses import dataclass
from typing import cast

from riskwright.arrays import Floats
from riskwright.models.estimator import LinearRisk
from riskwright.models.survival.hazard_estimator import Linear
from riskwright.models.survival.hazards import FittedHazards, Hazards
from riskwright.models.training import Fitted


@dataclass(frozen=True, eq=False)
class LinearModel:
    """One equation for each horizon; or, with `hazards`, for each cause."""

    equations: list[Floats]
    offsets: list[float]
    hazards: Hazards | None = None
    horizons: tuple[float, ...] = ()

    @property
    def single(self) -> bool:
        return len(self.equations) == 1 and (
            not self.hazards or self.hazards.baseline.shape[1] == 1
        )

    @classmethod
    def of(cls, fitted: Fitted, horizons: tuple[float, ...] = ()) -> LinearModel | None:
        """None, unless it gives risks by such equations alone."""
        if isinstance(fitted, FittedHazards):
            causes = cast(list[Linear], fitted.hazards.causes)
            offsets = [float(-cause.centres @ cause.coefficients) for cause in causes]
            return cls(
                [cause.coefficients for cause in causes],
                offsets,
                fitted.hazards,
                fitted.hazards.horizons,
            )
        models = fitted.estimator if isinstance(fitted.estimator, list) else [fitted.estimator]
        link = fitted.finish.to_risk
        linear = getattr(models[0], "family", "") == "linear"
        if (
            not isinstance(models[0], LinearRisk)
            or fitted.finish.adjust
            or fitted.gate
            or (linear and not link)
        ):
            return None
        a, b = (link.intercept, link.slope) if link else (0, 1)
        return cls(
            [b * m.coef_ for m in models], [a + b * m.intercept_ for m in models], None, horizons
        )
