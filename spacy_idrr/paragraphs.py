"""Finds the prose in plain text or Markdown, however its lines are broken."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from spacy.lang.en.stop_words import STOP_WORDS

_LINE = re.compile(r"([^\r\n\u2028\u2029\x85\f]*)(\r\n|[\r\n\u2028\u2029\x85\f]|\Z)")
_MARGIN = re.compile(r"[\s\ufeff\u200b]*(?:>\s*)*")
_FENCE = re.compile(r"```|~~~")
_NOT_PROSE = re.compile(r"#{1,6}\s|\||(?:[-=*_]\s*){3,}$|!\[.*\)$|\[[^\]]+\]:\s|</?[a-z]+(?:\s[^>]*)?>$")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,})$")
_BULLET = re.compile(r"(?:[-*+•‣◦▪–]|\(?(?:\d{1,3}(?:\.\d+)*|[a-z])[.)])\s+(?:\[[ xX]\]\s+)?")
_SENTENCE_END = re.compile(r"""[.!?…]["'”’)\]*_]*$""")
_SEVERAL_SENTENCES = re.compile(r"""[a-z][.!?]["'”’)]*\s+["'“‘(]*[A-Z]""")
_WIDEST_WRAP = 120


class _Line(NamedTuple):
    start: int
    text: str
    indent: int

    @property
    def width(self) -> int:
        return self.indent + len(self.text)

    @property
    def ends_sentence(self) -> bool:
        return _SENTENCE_END.search(self.text[-12:]) is not None


def find_paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """Character ranges of paragraphs. A list item is one, without its bullet."""
    for block in _blocks(text):
        width = max(line.width for line in block)
        line_each = all(line.ends_sentence or line.width < _WIDEST_WRAP / 2 for line in block) and any(
            line.width > _WIDEST_WRAP and _SEVERAL_SENTENCES.search(line.text) for line in block
        )
        start, in_list, fresh = block[0].start, False, True
        for i, line in enumerate(block):
            bullet = _BULLET.match(line.text)
            if i:
                before = block[i - 1]
                # Wrapping breaks a line only where the next word does not fit.
                early = before.width + 1 + len(line.text.split()[0]) < 0.85 * width
                if not (in_list or early or before.ends_sentence or before.text.endswith(":")):
                    bullet = None
                # A list item's later lines are indented, while of a paragraph it is the first line that is.
                shifted = line.indent == 0 if in_list else line.indent > before.indent + 1
                heading = fresh and early and _could_be_heading(before.text, line.text)
                if (
                    line_each
                    or bullet
                    or heading
                    or (shifted and before.ends_sentence and (early or not in_list))
                ):
                    yield start, before.start + len(before.text)
                    start, in_list = line.start, False
                fresh = start == line.start or before.ends_sentence
            if bullet:
                start, in_list = line.start + bullet.end(), True
        yield start, block[-1].start + len(block[-1].text)


def _could_be_heading(line: str, following: str) -> bool:
    last = line.split()[-1]
    open_ended = last in STOP_WORDS or last[-1] in ",;-–—" or _SENTENCE_END.search(last)
    return not open_ended and not following[0].islower() and not _SEVERAL_SENTENCES.search(line)


def _blocks(text: str) -> Iterator[list[_Line]]:
    """Runs of lines between blank lines, leaving out Markdown's headings, tables, rules and code."""
    block: list[_Line] = []
    in_code = False
    fences = len(re.findall(r"(?m)^\s{0,8}(?:```|~~~)", text))
    for match in _LINE.finditer(text):
        margin = _MARGIN.match(match[1])
        indent = margin.end() if margin else 0
        line = match[1][indent:].rstrip()
        # A fence that nothing closes is a rule, and must not hide the rest of the text.
        if fence := _FENCE.match(line):
            fences -= 1
            in_code = not in_code and fences > 0
        if line and not (fence or in_code or _NOT_PROSE.match(line)):
            block.append(_Line(match.start() + indent, line, indent))
            if match[2] not in ("\u2029", ""):
                continue
        elif len(block) == 1 and _UNDERLINE.match(line) and not _SEVERAL_SENTENCES.search(block[0].text):
            block = []
        if block:
            yield block
            block = []
