"""The text as it stands, with each relation before its second argument."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files

from spacy.language import Language
from spacy.tokens import Doc

from ..component import ImplicitRelation
from ..loading import relation_pipe
from ..relation import Relation, get_relations

_HEAD = (
    '<!DOCTYPE html>\n<html>\n<head>\n<meta charset="utf-8">\n'
    '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
    "<title>Discourse relations</title>\n</head>\n<body>\n"
)
_TAIL = "\n</body>\n</html>\n"
_KEY = (
    '<span class="idrr-relation">Implicit (<i>inferred connective</i>)</span>'
    '<span class="idrr-relation" data-type="Explicit">Explicit</span>'
    '<span class="idrr-relation" data-senseless>No sense</span> Percentages are confidence.'
)
_SHADING_KEY = (
    '<br><span class="idrr-word" style="--as1:1">Darker</span> words counted more. '
    "Point at a relation to see its own words and every probability."
)


class Page(str):
    """A whole HTML page, which Jupyter shows inline."""

    def _repr_html_(self) -> str:
        return self.removeprefix(_HEAD).removesuffix(_TAIL)


def render(docs: Doc | Iterable[Doc], nlp: Language | None = None, *, titles: Sequence[str] = ()) -> Page:
    """Shows predicted or gold relations. With the `nlp` that predicted them, it also shades the words."""
    pipe = relation_pipe(nlp) if nlp else None
    parts = [
        files(__package__).joinpath("style.html").read_text("utf-8"),
        f'<div class="idrr"><p class="idrr-key">{_KEY}{_SHADING_KEY if pipe else ""}</p>',
    ]
    for i, doc in enumerate([docs] if isinstance(docs, Doc) else docs):
        if not isinstance(doc, Doc):
            raise TypeError(
                f"render takes a Doc or several, as in render(nlp(text)), not {type(doc).__name__}."
            )
        if i < len(titles):
            parts.append(f"<h2>{_escape(titles[i])}</h2>")
        text = "".join(_text(doc, pipe))
        parts.append(
            f'<div class="idrr-text" dir="auto" lang="{_escape(doc.lang_)}"><span>{text}</span></div>'
        )
    return Page(_HEAD + "\n".join(parts) + "</div>" + _TAIL)


def _escape(text: str) -> str:
    # Jupyter's MathJax would typeset whatever stands between two dollar signs in one run of text.
    return escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def _text(doc: Doc, pipe: ImplicitRelation | None) -> Iterator[str]:
    before = defaultdict(list)
    related: set[int] = set()
    shades: dict[int, dict[str, float]] = defaultdict(dict)
    for relation in get_relations(doc):
        arg1, arg2 = relation.arg1, relation.arg2
        before[max(arg1.start, arg2.start)].append(_marker(relation))
        related.update(range(min(arg1.start, arg2.start), max(arg1.end, arg2.end)))
        if pipe and relation.scores:
            explanation = pipe.explain(relation)
            most = max(weight for _, weight in explanation.arg1 + explanation.arg2)
            for role, weights in (("as1", explanation.arg1), ("as2", explanation.arg2)):
                for token, weight in weights:
                    shades[token.i][role] = weight / most if most > 0 else 0.0
    for token in doc:
        if token.i in before:
            yield f"</span>{''.join(before[token.i])}<span>"
        if token.is_space and token.i in related and token.text.count("\n") < 2:
            yield " "  # Hard-wrapped lines would be ragged once they hold markers.
        elif token.i in shades and not token.is_space:
            style = ";".join(f"--{role}:{shade:.2f}" for role, shade in shades[token.i].items())
            yield f'<span class="idrr-word" style="{style}">{_escape(token.text)}</span>{token.whitespace_}'
        else:
            yield _escape(token.text_with_ws)


def _marker(relation: Relation) -> str:
    words = [f"<b>{_escape(relation.label)}</b>"]
    if relation.connective:
        connective = f"<i>{_escape(relation.connective)}</i>"
        words.append(connective if relation.type == "Explicit" else f"({connective})")
    if relation.score is not None:
        words.append(f"{relation.score:.0%}")
    ranked = sorted(relation.scores.items(), key=lambda item: -item[1])
    details = [
        " ".join([relation.type, *relation.senses]),
        *(f"{name} {score:.0%}" for name, score in ranked),
    ]
    attributes = {"data-type": relation.type, "data-label": relation.label, "title": "\n".join(details)}
    if not relation.senses:
        attributes["data-senseless"] = ""
    written = " ".join(f'{name}="{escape(value)}"' for name, value in attributes.items())
    return f'<span class="idrr-relation" tabindex="0" {written}>{" ".join(words)}</span>'
