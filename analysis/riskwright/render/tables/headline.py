"""The table of the first page."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.kinds.base import kind_of
from riskwright.render.reader import Reader


@exhibit("summary")
def headline(reader: Reader) -> Iterator[Grid]:
    return kind_of(reader).headline()
