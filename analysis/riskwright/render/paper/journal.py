"""What a journal asks of a paper. Each journal is a file in reports/journals/."""

from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from riskwright.render.prose.text import NumberStyle

AbstractPart = Literal[
    "background",
    "objective",
    "design",
    "setting",
    "participants",
    "outcome",
    "results",
    "conclusions",
    "registration",
]
Millimetres = Annotated[float, Field(ge=50, le=300)]


class _Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Limits(_Keys):
    words: PositiveInt | None = None  # from the introduction to the discussion
    abstract_words: PositiveInt | None = None
    key_points_words: PositiveInt | None = None
    exhibits: PositiveInt | None = None
    references: PositiveInt | None = None
    title_characters: PositiveInt | None = None


class KeyPoints(_Keys):
    heading: str
    needs: str


class FigureStyle(_Keys):
    """With no `colours`, figures keep their own."""

    colours: list[Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")]] = []
    single: Millimetres = 85
    double: Millimetres = 165
    grid: bool = False
    grey: bool = False
    formats: list[Literal["pdf", "svg", "png", "tiff", "eps"]] = Field(
        default=["pdf"], min_length=1
    )
    in_manuscript: bool = True


class Journal(_Keys):
    name: str
    limits: Limits = Limits()
    abstract: dict[str, list[AbstractPart]]  # what goes under each heading
    key_points: KeyPoints | None = None
    citations: Literal["brackets", "superscript"] = "brackets"
    paper: Literal["a4", "us-letter"] = "a4"
    figure_label: str = "Figure"
    numbers: NumberStyle = NumberStyle()
    figures: FigureStyle = FigureStyle()


def shipped() -> dict[str, Traversable]:
    """The files of the journals that come with riskwright, by name."""
    found = sorted((files("riskwright.reports") / "journals").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".yaml"): file for file in found}
