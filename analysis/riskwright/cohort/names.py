from collections.abc import Iterator, Mapping

from riskwright.study.dictionary import level_key


class ByName[T](Mapping[str, T]):
    """Looks a variable up as a file's columns are: exactly, or else in another letter case."""

    def __init__(self, entries: Mapping[str, T]) -> None:
        self._entries = dict(entries)
        self._spellings = {level_key(name): name for name in entries}

    def __getitem__(self, name: str) -> T:
        return self._entries[name if name in self._entries else self._spellings[level_key(name)]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
