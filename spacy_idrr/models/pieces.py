"""Word pieces: from the text of two arguments to one sequence for an encoder."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from .bert import Tokens
from .network import Argument

_CHARACTERS_PER_PIECE = 32


class PieceTokenizer:
    """`template` has the ids `before`, `between` and `after` the arguments, and what to read."""

    def __init__(self, definition: str, template: dict[str, Any]) -> None:
        self.definition = definition
        self.template = template

    def __getstate__(self) -> dict[str, Any]:
        return {"definition": self.definition, "template": self.template}

    @classmethod
    def from_transformers(
        cls, source: Any, *, max_pieces: int, masked: bool, segmented: bool
    ) -> "PieceTokenizer":
        """With `masked`, the template is `Arg1 <mask>, Arg2`. Otherwise it is the encoder's own."""
        tokenizer = Tokenizer.from_str(source.backend_tokenizer.to_str())
        tokenizer.no_padding()
        tokenizer.no_truncation()
        example = tokenizer.encode("a", "b")
        first, second = ([i for i, part in enumerate(example.sequence_ids) if part == n] for n in (0, 1))
        between = example.ids[first[-1] + 1 : second[0]]
        if masked:
            between = [source.mask_token_id, *tokenizer.encode(",", add_special_tokens=False).ids]
        template = {
            "before": example.ids[: first[0]],
            "between": between,
            "after": example.ids[second[-1] + 1 :],
            "masked": masked,
            "second_segment": example.type_ids[second[0]] if segmented and not masked else 0,
            "max_pieces": max_pieces,
        }
        return cls(tokenizer.to_str(), template)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_str(self.definition)
        tokenizer.encode_special_tokens = True  # "<mask>" in a user's text is ordinary text.
        return tokenizer

    def _ends(self, values: Any, limit: int) -> Any:
        """All of it, or past the limit its first two thirds and its last third."""
        return values if len(values) <= limit else values[: limit - limit // 3] + values[-(limit // 3) :]

    def _encode(self, text: str) -> Any:
        text = self._ends(text, self.template["max_pieces"] * _CHARACTERS_PER_PIECE)
        # The space makes a sentence's pieces the same whether it is Arg1 or Arg2.
        return self._tokenizer.encode(" " + text, add_special_tokens=False)

    def ids(self, text: str) -> tuple[int, ...]:
        return tuple(self._ends(self._encode(text).ids, self.template["max_pieces"]))

    def join(self, arg1: Sequence[Any], arg2: Sequence[Any]) -> Tokens:
        template = self.template
        first = [*template["before"], *arg1, *template["between"]]
        second = [*arg2, *template["after"]]
        read = len(template["before"]) + len(arg1) if template["masked"] else 0
        return Tokens(first + second, [0] * len(first) + [template["second_segment"]] * len(second), read)

    def split(self, values: Sequence[float], arg1: Sequence[Any]) -> tuple[Sequence[float], Sequence[float]]:
        """Undoes `join` for one value at each position."""
        start = len(self.template["before"])
        second = start + len(arg1) + len(self.template["between"])
        return values[start : start + len(arg1)], values[second : len(values) - len(self.template["after"])]

    def by_word(self, argument: Argument, values: Sequence[float]) -> list[float]:
        """Sums a value for each of `ids(argument.text)` into one for each word."""
        text, limit = argument.text, self.template["max_pieces"]
        places = self._ends(list(range(len(text))), limit * _CHARACTERS_PER_PIECE)
        letters = list(accumulate(character != " " for character in text))
        word_ends = list(accumulate(len(word.replace(" ", "")) for word in argument.words))
        sums = np.zeros(len(word_ends))
        for (_, end), value in zip(self._ends(self._encode(text).offsets, limit), values, strict=True):
            if word_ends:
                last_letter = letters[places[max(end - 2, 0)]]
                sums[min(int(np.searchsorted(word_ends, last_letter)), len(sums) - 1)] += value
        return sums.tolist()
