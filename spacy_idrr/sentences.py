"""Splits a paragraph into sentences, for pipelines that have not."""

import re
from itertools import accumulate, pairwise

import sentencex

from .text import normalize

_CHUNK = re.compile(r"\S+")
# sentencex never splits between paired marks, but the sentences of a quotation are related like any others.
_PAIRED = re.compile(r"""\[\d+\]|["()\[\]«»*_]+|(?<!\w)'|'(?!\w)""")
_QUOTED_END = re.compile(r"""(?:[!?…]|\.\.\.)["')\]»]+$""")
_SPEAKING = (
    "said|says|asked|asks|cried|shouted|yelled|screamed|whispered|muttered|murmured|replied|answered|called|"
    "exclaimed|demanded|added|wondered|thought|snapped|laughed|gasped|sighed"
)
# After a quotation, a pronoun or an article that went on with the sentence would be in lower case.
_TAG = re.compile(rf"[a-z]|(?!(?:He|She|They|We|It|The|A|Then|Nobody) )(?:[\w.]+ ){{1,3}}(?:{_SPEAKING})\b")
# sentencex takes these for abbreviations.
_PLAIN_WORD = re.compile(r"(?:ok|no|me)\.", re.IGNORECASE)


def find_sentences(text: str, start: int, end: int, lang: str) -> list[tuple[int, int]]:
    """Character ranges of the sentences in `text[start:end]`. They begin and end at white space."""
    chunks = [(match.span(), normalize(match[0])) for match in _CHUNK.finditer(text, start, end)]
    # An emoji or a dash says nothing about where a sentence ends, and stays with the words before it.
    words = [(i, bare) for i, (_, chunk) in enumerate(chunks) if _has_say(bare := _PAIRED.sub("", chunk))]
    if not words:
        return []
    word_ends = accumulate(len(word) + 1 for _, word in words)
    next_chunk = {at: i for at, (i, _) in zip(word_ends, words[1:], strict=False)}
    found = sentencex.get_sentence_boundaries(lang, " ".join(word for _, word in words))
    starts = {next_chunk.get(sentence["start_index"], 0) for sentence in found}
    starts |= {
        i for (_, last), (i, word) in pairwise(words) if _PLAIN_WORD.fullmatch(last) and word[0].isalpha()
    }
    firsts = [0]
    for i in sorted(starts - {0}):
        following = " ".join(chunk for _, chunk in chunks[i : i + 4])
        if not (_QUOTED_END.search(chunks[i - 1][1][-8:]) and _TAG.match(following)):
            firsts.append(i - (chunks[i - 1][1] in ("(", "[", "«") and i - 1 > firsts[-1]))
    return [
        (chunks[first][0][0], chunks[after - 1][0][1]) for first, after in pairwise([*firsts, len(chunks)])
    ]


def _has_say(chunk: str) -> bool:
    return re.search(r"[\w.!?]", chunk) is not None
