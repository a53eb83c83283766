"""The features of Zhang et al.'s SVM baseline."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

from spacy.tokens import Doc

from ..arguments import DocArgument, DocPair
from ..corpora.docbin import META
from ..corpora.files import numbered_lines
from ..errors import InputError
from .vectors import open_pipeline

GROUPS = (
    "bag of words",
    "word pairs",
    "first-last",
    "first3",
    "polarity",
    "dependency rules",
    "production rules",
    "Brown cluster pairs",
)
_MAX_WORDS = 400
_POLARITIES = ("positive", "negative", "neutral", "both")
_NEGATIONS = frozenset(("not", "n't", "no", "never", "without"))
_MPQA_ENTRY = re.compile(r"word1=(\S+).*priorpolarity=(\w+)")

Extractor = Callable[[DocPair], Iterable[str]]


@dataclass(frozen=True)
class Resources:
    """What some groups need. A group is left out if its resource is not given."""

    parser: str | None = None
    polarity: Path | None = None
    brown: Path | None = None


def extractors(pairs: Sequence[DocPair], resources: Resources) -> dict[str, Extractor]:
    """The groups that these pairs and resources allow."""
    groups: dict[str, Extractor] = {
        "bag of words": lambda pair: (
            f"{i} {word}" for i, words in enumerate(_words(pair)) for word in words
        ),
        "word pairs": lambda pair: _crossed(*_words(pair)),
        "first-last": _first_last,
        "first3": lambda pair: (f"{i} {' '.join(words[:3])}" for i, words in enumerate(_words(pair))),
    }
    if resources.polarity:
        lexicon = _read_polarity(resources.polarity)
        groups["polarity"] = lambda pair: _polarity(pair, lexicon)
    if resources.parser:
        rules = _dependency_rules([argument for pair in pairs for argument in pair], resources.parser)
        groups["dependency rules"] = lambda pair: _shared(rules[pair[0]], rules[pair[1]])
    if any(pair[0].doc.user_data.get(META, {}).get("parse_trees") for pair in pairs):
        nodes = cache(_tree_nodes)
        groups["production rules"] = lambda pair: _shared(*(_within(a, nodes(a.doc)) for a in pair))
    if resources.brown:
        clusters = _read_clusters(resources.brown)
        groups["Brown cluster pairs"] = lambda pair: _crossed(
            *([clusters[word] for word in words if word in clusters] for words in _words(pair))
        )
    return groups


def _words(pair: DocPair) -> list[list[str]]:
    return [[word.lower() for word in argument.words[:_MAX_WORDS]] for argument in pair]


def _crossed(first: Iterable[str], second: Iterable[str]) -> Iterator[str]:
    return map(" ".join, product(set(first), set(second)))


def _shared(first: set[str], second: set[str]) -> Iterator[str]:
    for where, rules in (("0", first), ("1", second), ("both", first & second)):
        yield from (f"{where} {rule}" for rule in rules)


def _first_last(pair: DocPair) -> Iterator[str]:
    for end, place in (("first", 0), ("last", -1)):
        one, two = (argument.words[place].lower() if argument.words else "" for argument in pair)
        yield from (f"{end} 0 {one}", f"{end} 1 {two}", f"{end} both {one} {two}")


def _polarity(pair: DocPair, lexicon: dict[str, str]) -> Iterator[str]:
    counts = [Counter[str](), Counter[str]()]
    for i, words in enumerate(_words(pair)):
        for place, word in enumerate(words):
            if kind := lexicon.get(word):
                negated = kind == "positive" and not _NEGATIONS.isdisjoint(words[max(place - 3, 0) : place])
                counts[i]["negated" if negated else kind] += 1
        yield from (f"{i} {kind} {min(count, 3)}" for kind, count in counts[i].items())
    yield from _crossed(*counts)


def _read_polarity(path: Path) -> dict[str, str]:
    lexicon = {}
    for where, line in numbered_lines(path, None):
        if match := _MPQA_ENTRY.search(line):
            lexicon[match[1].lower()] = match[2]
        elif len(fields := line.lower().split()) == 2 and fields[1] in _POLARITIES:
            lexicon[fields[0]] = fields[1]
        elif fields:
            raise InputError(
                f"{where}: expected an MPQA entry, or a word and one of {', '.join(_POLARITIES)}."
            )
    if not lexicon:
        raise InputError(f"{path} is empty.")
    return lexicon


def _read_clusters(path: Path) -> dict[str, str]:
    clusters: dict[str, str] = {}
    for where, line in numbered_lines(path, None):
        if match := re.match(r"([01]+)\s+(\S+)", line):
            # The lower-case spelling's own cluster wins over that of a capitalised one.
            if match[2].islower() or match[2].lower() not in clusters:
                clusters[match[2].lower()] = match[1]
        elif line.strip():
            raise InputError(f"{where}: expected a Brown cluster's bits and then a word, as in '0110 rain'.")
    if not clusters:
        raise InputError(f"{path} is empty.")
    return clusters


def _dependency_rules(arguments: Sequence[DocArgument], parser: str) -> dict[DocArgument, set[str]]:
    """Each head word with the labels of its dependents."""
    nlp = open_pipeline(parser, exclude=["ner", "lemmatizer"])
    rules = {}
    docs = nlp.pipe(Doc(nlp.vocab, argument.words[:_MAX_WORDS]) for argument in arguments)
    for argument, doc in zip(arguments, docs, strict=True):
        if not doc.has_annotation("DEP"):
            raise InputError(f"{parser} has no dependency parser. en_core_web_sm does.")
        heads = {token.head for token in doc if token.head != token}
        rules[argument] = {
            " ".join([head.lower_, *(child.dep_ for child in head.children)]) for head in heads
        }
    return rules


def _tree_nodes(doc: Doc) -> list[tuple[int, int, str]]:
    """The characters that each node of the corpus's trees covers, and its rule."""
    meta = doc.user_data.get(META, {})
    nodes, start = [], 0
    for tree, length in zip(meta.get("parse_trees", ()), meta.get("sentence_lengths", ()), strict=True):
        offsets = meta["token_offsets"][start : start + length]
        start += length
        found = list(_rules(tree))
        if max((last for _, last, _ in found), default=0) == length:  # A failed parse is an empty tree.
            nodes += [(offsets[first][0], offsets[last - 1][1], rule) for first, last, rule in found]
    return nodes


def _rules(tree: str) -> Iterator[tuple[int, int, str]]:
    """The leaves that each node of a bracketed tree covers, and its label followed by its children's."""
    open_nodes: list[tuple[int, list[str]]] = []
    leaves = 0
    for token in re.findall(r"[()]|[^\s()]+", tree):
        if token == "(":
            open_nodes.append((leaves, []))
        elif open_nodes and token != ")":
            leaves += bool(open_nodes[-1][1])
            open_nodes[-1][1].append(token)
        elif open_nodes:
            first, names = open_nodes.pop()
            if len(names) > 1 and leaves > first:
                yield first, leaves, " ".join(names)
            if open_nodes:
                open_nodes[-1][1].extend(names[:1])


def _within(argument: DocArgument, nodes: Sequence[tuple[int, int, str]]) -> set[str]:
    return {
        rule
        for start, end in argument.offsets
        for first, last, rule in nodes
        if start <= first and last <= end
    }
