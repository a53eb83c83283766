"""Finds the prose in plain text or Markdown, however its lines are broken."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

_LINE = re.compile(r"([\t \xa0\ufeff\u200b>]*)([^\r\n\u2028\u2029\x85\f]*)(\r\n|[\r\n\u2028\u2029\x85\f]|\Z)")
_FENCE = re.compile(r"(?:`{3,}[^`]*|~{3,}[^~]*)$")
_NOT_PROSE = re.compile(
    r"""\#{1,6}\s | \| | [^|]*\ \|\ [^|]*\ \|\  | [-=*_|:][-=*_|:\s]{2,}$  # A heading, a table, a rule.
    | !\[.*\)$ | \[[^\]]+\]:\s | </?[a-z]+(?:\s[^>]*)?>$ | <!--.*-->$  # An image, a link's target, HTML.""",
    re.VERBOSE,
)
_UNDERLINE = re.compile(r"(?:={3,}|-{3,})$")
_BULLET = re.compile(
    r"(?:[•‣◦▪●○■·\uf0b7]\s*|(?:[-*+–]|\(?(?:\d{1,3}(?:\.\d+)*|[a-zA-H]|[ivx]{2,4}|[IVX]{1,4})[.)])\s+)"
    r"(?:\[[ xX]\]\s+)?"
)
_SENTENCE_END = re.compile(r"""[.!?…]["'”’)\]*_]*(?:\[\d+\])*$""")
_SEVERAL_SENTENCES = re.compile(r"""[a-z][.!?]["'”’)]*(?:\[\d+\])*\s+["'“‘(]*[A-Z]""")
_OPEN_ENDED = re.compile(
    r"(?:[,;–—-]|\b(?:a|an|the|and|or|but|of|to|in|on|at|by|for|from|with|as|that|than|is|was|are|were))$"
)
_WIDEST_WRAP = 120


class _Line(NamedTuple):
    start: int
    text: str
    indent: int
    quoted: int
    """How many `>` stand before it."""

    @property
    def width(self) -> int:
        return self.indent + len(self.text)

    @property
    def ends_sentence(self) -> bool:
        return _SENTENCE_END.search(self.text[-20:]) is not None


def find_paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """Character ranges of paragraphs. A list item is one, without its bullet."""
    for block in _blocks(text):
        width = max(line.width for line in block)
        bullets = [_BULLET.match(line.text) for line in block]
        is_list = sum(map(bool, bullets)) > max(1, len(block) // 4)
        line_each = _has_a_line_for_each_paragraph(block)
        start, in_list, fresh = block[0].start, False, True
        for i, (line, bullet) in enumerate(zip(block, bullets, strict=True)):
            if i:
                before = block[i - 1]
                # Wrapping breaks a line only where the next word does not fit.
                early = before.width + 1 + len(line.text.split()[0]) < 0.85 * width
                after_stop = before.ends_sentence and not (
                    bullet and bullet[0][0].isupper()
                )  # Not an initial.
                if not (is_list or in_list or early or after_stop or before.text.endswith(":")):
                    bullet = None
                # A list item's later lines are indented, while of a paragraph it is the first line that is.
                shifted = line.indent == 0 and early if in_list else line.indent > before.indent + 1
                heading = fresh and early and _could_be_heading(before.text, line.text)
                if line_each or bullet or heading or (shifted and before.ends_sentence):
                    yield start, before.start + len(before.text)
                    start, in_list = line.start, False
                fresh = start == line.start or before.ends_sentence
            if bullet:
                start, in_list = line.start + bullet.end(), True
        yield start, block[-1].start + len(block[-1].text)


def _has_a_line_for_each_paragraph(block: list[_Line]) -> bool:
    """Wide wrapping would also give long lines, but then some would begin in the middle of a sentence."""
    long = any(line.width > _WIDEST_WRAP and _SEVERAL_SENTENCES.search(line.text) for line in block)
    breaks = pairwise(block)
    return long and not any(line.text[0].islower() and not before.ends_sentence for before, line in breaks)


def _could_be_heading(line: str, following: str) -> bool:
    ending = line[-20:]
    is_prose = _OPEN_ENDED.search(ending) or _SENTENCE_END.search(ending) or _SEVERAL_SENTENCES.search(line)
    return not is_prose and not following[0].islower()


def _blocks(text: str) -> Iterator[list[_Line]]:
    """Runs of lines between blank lines, leaving out Markdown's headings, tables, rules and code."""
    matches = list(_LINE.finditer(text))
    fences = [i for i, match in enumerate(matches) if _FENCE.match(match[2])]
    # A fence that nothing closes must not hide the rest of the text.
    code = {*fences, *(i for a, b in zip(fences[::2], fences[1::2], strict=False) for i in range(a, b))}
    block: list[_Line] = []
    for i, match in enumerate(matches):
        content = match[2].strip()
        start = match.start(2) + len(match[2]) - len(match[2].lstrip())
        line = _Line(start, content, start - match.start(), match[1].count(">"))
        is_prose = bool(content) and i not in code and not _NOT_PROSE.match(content)
        if len(block) == 1 and _UNDERLINE.match(content) and not _SEVERAL_SENTENCES.search(block[0].text):
            block = []
        if block and (not is_prose or line.quoted != block[-1].quoted or matches[i - 1][3] == "\u2029"):
            yield block
            block = []
        if is_prose:
            block.append(line)
    if block:
        yield block
