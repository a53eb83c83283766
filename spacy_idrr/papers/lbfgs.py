"""Full-batch L-BFGS inside spaCy's training loop, which then selects on dev and saves as usual."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch
from spacy.util import registry

from ..arguments import DocPair
from ..errors import InputError
from ..models.network import Network, batches
from ..outcomes import Gold

if TYPE_CHECKING:
    from ..component import ImplicitRelation


@registry.misc("spacy-idrr.LBFGS.v1")
def make_lbfgs(iterations: int = 10, history: int = 10) -> "Lbfgs":
    return Lbfgs(iterations, history)


class Lbfgs:
    """Takes `iterations` steps for each update, and keeps its curvature estimate between updates."""

    def __init__(self, iterations: int, history: int) -> None:
        self.iterations = iterations
        self.history = history
        self._state: tuple[Network, torch.optim.LBFGS] | None = None

    def __call__(self, pipe: "ImplicitRelation", pairs: Sequence[DocPair], golds: Sequence[Gold]) -> float:
        """Returns the objective before the steps."""
        network = pipe.network.eval()  # The line search needs the same function every time, so no dropout.
        if pipe.model.layers:
            raise InputError(
                "L-BFGS cannot train a model that listens to another component. Remove `solver`."
            )
        if sum(map(len, golds)) < sum(network.outcomes.counts):
            raise InputError(
                f"L-BFGS needs the whole training set in one batch, and got {len(golds)} pairs of it. "
                "Pass --training.batcher.size 1000000."
            )
        if self._state is None or self._state[0] is not network:
            weights = [weight for weight in network.parameters() if weight.requires_grad]
            options = {
                "max_iter": self.iterations,
                "max_eval": 5 * self.iterations,
                "history_size": self.history,
            }
            self._state = network, torch.optim.LBFGS(weights, line_search_fn="strong_wolfe", **options)
        chunks = list(batches(network.encode(pairs), network.batch_tokens))

        def objective() -> float:
            network.zero_grad()
            total, start = 0.0, 0
            for chunk in chunks:
                rows = slice(start, start + len(chunk))
                loss = pipe.total_loss(network(chunk), pairs[rows], golds[rows]) / len(pairs)
                if not start and (penalty := network.penalty()) is not None:
                    loss = loss + penalty
                loss.backward()
                total, start = total + loss.item(), rows.stop
            return total

        before = self._state[1].step(objective)
        network.zero_grad()  # spaCy's optimizer then finds nothing to apply.
        return float(before)
