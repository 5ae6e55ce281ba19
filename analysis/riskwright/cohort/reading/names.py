from collections.abc import Iterator, Mapping

from riskwright.study.spelling import key_among


class ByName[T](Mapping[str, T]):
    """Looks a name up exactly, or else in another letter case if only one entry can be meant."""

    def __init__(self, entries: Mapping[str, T]) -> None:
        self._entries, self._key = dict(entries), key_among(entries)
        self._spellings = {self._key(name): name for name in entries}

    def __getitem__(self, name: str) -> T:
        return self._entries[name if name in self._entries else self._spellings[self._key(name)]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
