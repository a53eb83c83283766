"""Documents for sources that give the arguments' text but not the text around them."""

from collections.abc import Sequence

from ..relation import Offsets


class Excerpts:
    """Builds a text with one paragraph for each relation."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0

    def add(self, parts: Sequence[str]) -> list[Offsets]:
        """Writes the parts as one paragraph, and returns where each stands."""
        places: list[Offsets] = []
        gap = "\n\n" if self._pieces else ""
        for part in (" ".join(part.split()) for part in parts):
            if part:
                self._pieces.append(gap + part)
                self._length += len(gap) + len(part)
                gap = " "
            places.append(((self._length - len(part), self._length),) if part else ())
        return places

    @property
    def text(self) -> str:
        return "".join(self._pieces)
