"""Running text from CoNLL-U and DISRPT's `.tok` files."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError
from .files import numbered_lines

_NEW_DOCUMENT = re.compile(r"#\s*newdoc[ _]id\s*=\s*(.*\S)")


@dataclass
class TokenisedText:
    id: str
    text: str = ""
    words: list[str] = field(default_factory=list)
    offsets: list[tuple[int, int]] = field(default_factory=list)
    """Where each word stands. Words that are fused in writing (`do` for `de o`) share a range."""
    sentence_starts: list[int] = field(default_factory=list)


def read_conllu(path: Path, encoding: str | None = None) -> list[TokenisedText]:
    """The file's documents, with natural spacing and a blank line between paragraphs."""
    writers = [_Writer(path.stem)]
    for where, line in numbered_lines(path, encoding):
        if match := _NEW_DOCUMENT.match(line):
            writers.append(_Writer(match[1]))
        elif line.startswith("# newpar"):
            writers[-1].gap = "\n\n"
        elif not line.strip():
            writers[-1].end_sentence()
        elif not line.startswith("#"):
            fields = line.split("\t")
            if len(fields) != 10 or not re.fullmatch(r"\d+([-.]\d+)?", fields[0]):
                raise InputError(
                    f"{where}: expected a CoNLL-U token: a number and 9 more tab-separated fields."
                )
            writers[-1].add(fields[0], fields[1], "SpaceAfter=No" not in fields[9])
    return [writer.finish() for writer in writers if writer.result.words]


class _Writer:
    def __init__(self, id: str) -> None:
        self.result = TokenisedText(id)
        self.gap = ""
        self._pieces: list[str] = []
        self._length = 0
        self._in_sentence = False
        self._fused = ""
        self._fused_count = 0
        self._parts: list[str] = []

    def add(self, number: str, form: str, space_after: bool) -> None:
        if "." in number:
            return
        if "-" in number:
            first, last = map(int, number.split("-"))
            self._write(form, space_after)
            self._fused, self._fused_count, self._parts = form, last - first + 1, []
            return
        if len(self._parts) < self._fused_count:
            self._parts.append(form)
            self.result.offsets.append((self._length - len(self._fused), self._length))
            if len(self._parts) == self._fused_count and "".join(self._parts) == self._fused:
                self._divide_fused()
        else:
            self._write(form, space_after)
            self.result.offsets.append((self._length - len(form), self._length))
        self.result.words.append(form)

    def end_sentence(self) -> None:
        self._in_sentence = False

    def finish(self) -> TokenisedText:
        self.result.text = "".join(self._pieces)
        return self.result

    def _write(self, form: str, space_after: bool) -> None:
        piece = self.gap + form if self._pieces else form
        self._pieces.append(piece)
        self._length += len(piece)
        if not self._in_sentence:
            self.result.sentence_starts.append(self._length - len(form))
        self._in_sentence, self.gap = True, " " if space_after else ""

    def _divide_fused(self) -> None:
        start = self._length - len(self._fused)
        for index, part in enumerate(self._parts, -len(self._parts)):
            self.result.offsets[index] = (start, start + len(part))
            start += len(part)
