"""One small document, and its rendering in every format."""

import csv
import json
import re
from dataclasses import dataclass

import pytest

ID = "wsj_2101"
TEXT = (
    ".START \n\nThe café closed early. Its oven had failed.\n\n"
    "Because bread ran out, the queue, a cook said, went home. That meant no sales.\n\n"
    'The owner is Ms. Lind. She was born in "Upper" Vale.\n\nRain is due on Friday.\n'
)
TOKENS = [match.span() for match in re.finditer(r"Ms\.|\w+|\S", TEXT) if match.start() >= 9]
SENTENCE_STARTS = [TEXT.index(words) for words in ("The c", "Its", "Because", "That", "The o", "She", "Rain")]


def at(*parts):
    return tuple((TEXT.index(part), TEXT.index(part) + len(part)) for part in parts)


@dataclass
class Gold:
    type: str
    arg1: tuple
    arg2: tuple
    senses: tuple = ()
    connectives: tuple = ()
    connective: tuple = ()


QUEUE, SALES = at("the queue", "went home"), at("That meant no sales")
OWNER, BORN = at("The owner is Ms. Lind"), at('She was born in "Upper" Vale')
TWO_SENSES = ("Contingency.Cause.Reason", "Temporal.Asynchronous.Succession")
GOLD = [
    Gold(
        "Implicit", at("The café closed early"), at("Its oven had failed"), TWO_SENSES, ("because", "earlier")
    ),
    Gold("Explicit", QUEUE, at("bread ran out"), ("Contingency.Cause.Reason",), ("because",), at("Because")),
    Gold("AltLex", QUEUE, SALES, ("Contingency.Cause.Result",), ("That meant",), at("That meant")),
    Gold("EntRel", OWNER, BORN),
    Gold("NoRel", BORN, at("Rain is due on Friday")),
]


def quote(spans):
    return " ".join(TEXT[start:end] for start, end in spans)


def span_list(spans):
    return ";".join(f"{start}..{end}" for start, end in spans)


def token_numbers(start, end):
    return [number for number, token in enumerate(TOKENS) if start <= token[0] < end]


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding=encoding)


def pipe_line(width, fields):
    return "|".join(fields.get(index, "") for index in range(width)) + "\n"


def write_raw(folder):
    write(folder / "raw/21" / ID, TEXT, "latin-1")


def pdtb3(folder):
    lines = []
    for gold in GOLD:
        fields = {
            0: gold.type,
            1: span_list(gold.connective),
            14: span_list(gold.arg1),
            20: span_list(gold.arg2),
        }
        fields |= dict(zip((8, 11), gold.senses, strict=False))
        if gold.type != "AltLex":
            fields |= dict(zip((7, 10), gold.connectives, strict=False))
        lines.append(pipe_line(34, fields))
    write(folder / "gold/21" / ID, "".join(lines))
    write_raw(folder)


def pdtb2_fields(gold):
    fields = {0: gold.type, 1: "21", 2: "01", **dict(zip((11, 13), gold.senses, strict=False))}
    for index, spans in ((3, gold.connective), (22, gold.arg1), (32, gold.arg2)):
        fields |= {index: span_list(spans), index + 2: quote(spans)}
    columns = {"Explicit": (8,), "Implicit": (9, 10)}.get(gold.type, ())
    return fields | dict(zip(columns, gold.connectives, strict=False))


def pdtb2_pipe(folder):
    write(folder / f"21/{ID}.pipe", "".join(pipe_line(48, pdtb2_fields(gold)) for gold in GOLD), "latin-1")


def pdtb2_csv(folder):
    def selection(name):
        return [f"{name}_{part}" for part in ("SpanList", "GornList", "Trees", "RawText")]

    def attribution(name):
        return [f"{name}_{part}" for part in ("Source", "Type", "Polarity", "Determinacy")] + selection(name)

    header = ["Relation", "Section", "FileNumber", *selection("Connective"), "Connective_StringPosition"]
    header += ["SentenceNumber", "ConnHead", "Conn1", "Conn2", "ConnHeadSemClass1", "ConnHeadSemClass2"]
    header += ["Conn2SemClass1", "Conn2SemClass2", *attribution("Attribution")]
    for argument in ("Arg1", "Arg2"):
        header += selection(argument) + attribution(f"{argument}_Attribution")
    header += [*selection("Sup1"), *selection("Sup2"), "FullRawText"]
    # These are the .pipe file's columns, with trees and the full text added.
    shared = [name for name in header if not name.endswith(("_Trees", "FullRawText"))]
    assert (len(header), len(shared)) == (57, 48)
    with open(folder / "pdtb2.csv", "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, header, quoting=csv.QUOTE_ALL)
        writer.writeheader()
        writer.writerows({shared[index]: cell for index, cell in pdtb2_fields(gold).items()} for gold in GOLD)


def pdtb2_blocks(folder):
    def selection(spans):
        return [span_list(spans), "0,1;0,2", "#### Text ####", quote(spans).replace(" ", " \n", 1), "#" * 14]

    lines = []
    for gold in GOLD:
        features = ["#### Features ####", "Wr, Comm, Null, Null"] if gold.senses else []
        lines += ["_" * 56, f"____{gold.type}____"]
        lines += (selection(gold.connective) if gold.connective else ["32", "1"]) + features
        if gold.type == "Explicit":
            lines += selection(at("a cook said"))
        for sense, connective in zip(gold.senses, gold.connectives, strict=True):
            lines.append(sense if gold.type == "AltLex" else f"{connective}, {sense}")
        lines += ["____Sup1____", *selection(at("on Friday"))]
        for name, spans in (("Arg1", gold.arg1), ("Arg2", gold.arg2)):
            lines += [f"____{name}____", *selection(spans), *features]
        lines.append("_" * 56)
    write(folder / f"21/{ID}.pdtb", "\n".join(lines) + "\n", "latin-1")


def sentences():
    return [
        token_numbers(*ends) for ends in zip(SENTENCE_STARTS, [*SENTENCE_STARTS[1:], len(TEXT)], strict=True)
    ]


def conll16(folder):
    def part(spans):
        tokens = [[*TOKENS[number], number, 0, 0] for span in spans for number in token_numbers(*span)]
        return {"CharacterSpanList": spans, "RawText": quote(spans), "TokenList": tokens}

    def word(start, end):
        return [TEXT[start:end], {"CharacterOffsetBegin": start, "CharacterOffsetEnd": end}]

    records = [
        {
            "DocID": ID,
            "ID": number,
            "Type": gold.type,
            "Sense": gold.senses or [gold.type],
            "Arg1": part(gold.arg1),
            "Arg2": part(gold.arg2),
            "Connective": part(gold.connective) | {"RawText": "".join(gold.connectives[:1])},
        }
        for number, gold in enumerate(GOLD)
    ]
    parsed = [{"words": [word(*TOKENS[n]) for n in numbers], "parsetree": "(S)"} for numbers in sentences()]
    write(folder / "en.dev/relations.json", "".join(json.dumps(record) + "\n" for record in records))
    write(folder / "en.dev/parses.json", json.dumps({ID: {"sentences": parsed}}))
    write(folder / "en.dev/raw" / ID, TEXT, "latin-1")


def conllu(id):
    lines = [f"# newdoc id = {id}"]
    for numbers in sentences():
        if TEXT[: TOKENS[numbers[0]][0]].endswith("\n"):
            lines.append("# newpar")
        for number, (start, end) in enumerate((TOKENS[n] for n in numbers), 1):
            misc = "_" if TEXT[end].isspace() else "SpaceAfter=No"
            lines.append("\t".join([str(number), TEXT[start:end], *"_______", misc]))
        lines.append("")
    return "\n".join(lines) + "\n"


def disrpt(folder):
    def unit(spans):
        return ",".join(
            f"{numbers[0] + 1}-{numbers[-1] + 1}" for numbers in (token_numbers(*s) for s in spans)
        )

    header = (
        "doc unit1_toks unit2_toks unit1_txt unit2_txt u1_raw u2_raw s1_toks s2_toks unit1_sent unit2_sent"
    )
    rows = [f"{header} dir rel_type orig_label label".split()]
    for gold in GOLD:
        label = [gold.type.lower(), ";".join(gold.senses).lower(), "other"]
        rows.append([ID, unit(gold.arg1), unit(gold.arg2), *['"open quote'] * 8, "1<2", *label])
    write(folder / "eng.pdtb.x_dev.rels", "".join("\t".join(row) + "\n" for row in rows))
    write(folder / "eng.pdtb.x_dev.conllu", conllu(ID))


def gum(folder):
    def tokenised(spans):
        starts = [sum(end - start + 1 for start, end in TOKENS[:number]) for number in range(len(TOKENS) + 1)]
        return span_list((starts[ns[0]], starts[ns[-1] + 1] - 1) for ns in (token_numbers(*s) for s in spans))

    id, lines = "GUM_news_cafe", []
    for gold in GOLD:
        fields = {
            0: gold.type,
            1: tokenised(gold.connective),
            14: tokenised(gold.arg1),
            20: tokenised(gold.arg2),
        }
        for sense, connective in zip(gold.senses or [gold.type], gold.connectives or "_", strict=True):
            lines.append(pipe_line(34, fields | {7: connective, 8: sense}))
    write(folder / "rst/gdtb/pdtb/gold/00" / id, "".join(lines))
    write(folder / "rst/gdtb/pdtb/raw/00" / id, quote(TOKENS))
    write(folder / f"dep/{id}.conllu", conllu(id))
    write(folder / "splits.md", f"# Splits\n\n## dev\n\n  * {id}\n")


def pair_rows():
    return [
        {
            "doc": ID,
            "type": gold.type,
            "arg1": quote(gold.arg1),
            "arg2": quote(gold.arg2),
            "senses": gold.senses,
            "connective": gold.connectives,
        }
        for gold in GOLD
    ]


def pairs_jsonl(folder):
    write(folder / "pairs.jsonl", "".join(json.dumps(row) + "\n" for row in pair_rows()))


def pairs_table(path, dialect):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, pair_rows()[0], dialect=dialect)
        writer.writeheader()
        writer.writerows(
            row | {key: ";".join(row[key]) for key in ("senses", "connective")} for row in pair_rows()
        )


LAYOUTS = {
    "pdtb2 blocks": pdtb2_blocks,
    "pdtb2 pipe": pdtb2_pipe,
    "pdtb2 csv": pdtb2_csv,
    "pdtb3": pdtb3,
    "pdtb3 gum": gum,
    "conll16": conll16,
    "disrpt": disrpt,
    "pairs jsonl": pairs_jsonl,
    "pairs csv": lambda folder: pairs_table(folder / "pairs.csv", "excel"),
    "pairs tsv": lambda folder: pairs_table(folder / "pairs.tsv", "excel-tab"),
}


@pytest.fixture
def render(tmp_path):
    """Writes the document in a layout, and gives the folder and the format. `+raw` adds the raw text."""

    def render(layout):
        folder = tmp_path / "corpus"
        folder.mkdir()
        LAYOUTS[layout.removesuffix(" +raw")](folder)
        if layout.endswith("+raw"):
            write_raw(folder)
        return folder, layout.split()[0]

    return render


@pytest.fixture
def gold():
    return GOLD


@pytest.fixture
def text():
    return TEXT


@pytest.fixture
def edit():
    """Replaces the first match in the one file of a folder that fits the pattern."""

    def edit(folder, pattern, old, new):
        (path,) = folder.glob(pattern)
        content = path.read_bytes()
        assert old.encode() in content
        path.write_bytes(content.replace(old.encode(), new.encode(), 1))

    return edit
