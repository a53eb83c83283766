"""A transformer that reads both arguments together and scores outcomes at a mask between them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from ..outcomes import Mask, Outcome, Outcomes
from ..senses import lineage
from .bert import Bert
from .hub import AnyEncoder, load_encoder
from .layers import Dense
from .network import Item, Network, Pair, WordWeights, batches, size
from .pieces import PieceTokenizer


def _factors(outcome: Outcome) -> list[str]:
    names = [f"type {outcome.type}", *(f"sense {sense}" for sense in lineage(outcome.name))]
    return [*names, f"{outcome.type} {outcome.connective}"] if outcome.connective else names


class OutcomeHead(nn.Module):
    """An outcome's logit sums terms for its type, for each level of its sense and for its connective."""

    incidence: Tensor

    def __init__(self, width: int, outcomes: Outcomes) -> None:
        super().__init__()
        names = sorted({name for outcome in outcomes.items for name in _factors(outcome)})
        self.rows = {name: row for row, name in enumerate(names)}
        incidence = np.zeros((len(names), len(outcomes)), dtype=np.float32)
        for column, outcome in enumerate(outcomes.items):
            incidence[[self.rows[name] for name in _factors(outcome)], column] = 1
        self.register_buffer("incidence", torch.from_numpy(incidence), persistent=False)
        self.weight = nn.Parameter(torch.zeros(len(names), width))
        self.bias = nn.Parameter(torch.zeros(len(outcomes)))

    def forward(self, vectors: Tensor) -> Tensor:
        return torch.addmm(self.bias, vectors @ self.weight.T, self.incidence)


class CrossEncoder(Network):
    batch_tokens = 1024

    def __init__(self, encoder: Bert | AnyEncoder, tokenizer: PieceTokenizer, outcomes: Outcomes) -> None:
        super().__init__()
        self.encoder = encoder
        self.tokenizer = tokenizer
        self.outcomes = outcomes
        self.head = OutcomeHead(encoder.shape["width"], outcomes)

    @classmethod
    def create(  # type: ignore[override]
        cls,
        pairs: Sequence[Pair],
        outcomes: Outcomes,
        *,
        encoder: str,
        rank: int,
        frozen_layers: int,
        max_pieces: int,
    ) -> Self:
        network = cls(*load_encoder(encoder, max_pieces=max_pieces), outcomes)
        sample = pairs[:: max(len(pairs) // 64, 1)]
        network.balance(sample)
        network.start_head(pairs)
        network.unfreeze(rank=rank, frozen_layers=frozen_layers)
        return network

    def describe(self) -> dict[str, Any]:
        return {
            "encoder": self.encoder.shape,
            "template": self.tokenizer.template,
            "tokenizer": self.tokenizer.definition,
            "trainable": [name for name, weight in self.named_parameters() if weight.requires_grad],
        }

    @classmethod
    def restore(cls, description: dict[str, Any], outcomes: Outcomes, tensors: dict[str, Tensor]) -> Self:
        shape = description["encoder"]
        encoder = AnyEncoder.from_shape(shape) if "config" in shape else Bert(shape)
        network = cls(encoder, PieceTokenizer(description["tokenizer"], description["template"]), outcomes)
        network.load_state_dict(tensors)
        trainable = set(description["trainable"])
        for name, weight in network.named_parameters():
            weight.requires_grad_(name in trainable)
        return network

    def encode(self, pairs: Sequence[Pair]) -> list[Item]:
        ids = cache(self.tokenizer.ids)
        return [(ids(arg1.text), ids(arg2.text)) for arg1, arg2 in pairs]

    def _embed(self, ids: Sequence[int]) -> Tensor:
        return self.encoder.embed(torch.tensor(ids, dtype=torch.long, device=self.device))

    def vectors(self, items: Sequence[Item]) -> Tensor:
        sequences = [self.tokenizer.join(*item) for item in items]
        return self.encoder(sequences, self._embed(list(chain.from_iterable(s.ids for s in sequences))))

    def forward(self, items: Sequence[Item]) -> Tensor:
        return self.head(self.vectors(items))

    def explain(self, pair: Pair, chosen: Mask) -> WordWeights:
        """The size of gradient times input at each word, for the log-odds of the label. Sums to 1."""
        (item,) = self.encode([pair])
        sequence = self.tokenizer.join(*item)
        with torch.enable_grad():
            words = self._embed(sequence.ids).detach().requires_grad_()
            logits = self.head(self.encoder([sequence], words))[0]
            mask = torch.as_tensor(chosen, device=self.device)
            odds = logits[mask].logsumexp(0) - (0 if mask.all() else logits[~mask].logsumexp(0))
            (gradient,) = torch.autograd.grad(odds, words)
        by_piece = self.tokenizer.split((gradient * words).norm(dim=1).tolist(), item[0])
        total = sum(map(sum, by_piece)) or 1.0
        arg1, arg2 = (
            self.tokenizer.by_word(argument, [value / total for value in values])
            for argument, values in zip(pair, by_piece, strict=True)
        )
        return WordWeights(arg1, arg2)

    @contextmanager
    def watching(self, layers: Sequence[Dense], see: Callable[[Dense, Tensor], None]) -> Iterator[None]:
        """Shows `see` the input of each of the layers."""
        hooks = [layer.register_forward_pre_hook(lambda layer, args: see(layer, args[0])) for layer in layers]
        try:
            yield
        finally:
            for hook in hooks:
                hook.remove()

    def balance(self, pairs: Sequence[Pair]) -> None:
        """Turns on integer arithmetic, tuned to the range of values that these pairs produce."""
        sums: dict[Dense, Tensor] = {}

        def see(layer: Dense, x: Tensor) -> None:
            x = x.float()
            sums[layer] = sums.get(layer, 0) + torch.stack([(x**power).sum(dim=0) for power in range(3)])

        with self.watching(self.encoder.bulk(), see):
            self.score(pairs)
        for layer, (count, total, squares) in sums.items():
            mean = total / count
            layer.balance(mean, (squares / count - mean**2).clamp_min(0).sqrt())

    @torch.no_grad()
    def start_head(self, pairs: Sequence[Pair]) -> None:
        """Starts at the outcomes' frequencies, plus the masked LM's opinion of each inferred connective."""
        head, outcomes = self.head, self.outcomes
        chances = outcomes.possible([arg2.text for _, arg2 in pairs]).sum(axis=0)
        rates = np.array(outcomes.counts) / (chances + 1)
        head.bias.copy_(torch.as_tensor(np.log(rates)))
        inferred = [item for item in outcomes.items if item.connective and not item.in_text]
        if not (self.tokenizer.template["masked"] and inferred):
            return
        ids = {item: self.tokenizer.ids(str(item.connective).capitalize()) for item in inferred}
        words = {item: self._embed(pieces).mean(dim=0) for item, pieces in ids.items()}
        centre = torch.stack(list(words.values())).mean(dim=0)
        for item in inferred:
            # One mask cannot hold "for example", so it starts from the one-word connectives of its class.
            alike = [words[other] for other in inferred if other.label == item.label and len(ids[other]) == 1]
            word = words[item] if len(ids[item]) == 1 or not alike else torch.stack(alike).mean(dim=0)
            head.weight[head.rows[_factors(item)[-1]]] = 0.5 * (word - centre)
        items = sorted(self.encode(pairs[:: max(len(pairs) // 64, 1)]), key=size)
        typical = torch.cat([self.vectors(batch) for batch in batches(items, self.batch_tokens)]).mean(dim=0)
        head.bias.sub_(typical @ head.weight.T @ head.incidence)

    def unfreeze(self, *, rank: int, frozen_layers: int = 0) -> None:
        """Chooses what training changes above the frozen layers: adapters, or with rank 0 every matrix."""
        self.encoder.requires_grad_(False)
        for name, layer in self.encoder.named_modules():
            depth = next((int(part) for part in name.split(".")[:-1] if part.isdigit()), frozen_layers)
            if not isinstance(layer, Dense) or depth < frozen_layers:
                continue
            if rank and layer.up is None:
                layer.add_adapter(rank)
            elif not rank:
                layer.merge(compact=False)
            for weight in (layer.down, layer.up) if rank else (layer.weight, layer.bias):
                if weight is not None:
                    weight.requires_grad_()

    def begin_training(self) -> None:
        if not any(weight.requires_grad for weight in self.encoder.parameters()):
            self.unfreeze(rank=16)

    def relabel(self, outcomes: Outcomes, pairs: Sequence[Pair]) -> None:
        """A new head for other outcomes, which keeps what was learned about the names that they share."""
        old, self.outcomes = self.head, outcomes
        self.head = OutcomeHead(self.encoder.shape["width"], outcomes).to(old.weight.device)
        self.start_head(pairs)
        with torch.no_grad():
            for name in self.head.rows.keys() & old.rows.keys():
                self.head.weight[self.head.rows[name]] = old.weight[old.rows[name]]
