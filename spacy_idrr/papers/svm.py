"""Zhang et al.'s baseline: a linear SVM over hand-designed features."""

from array import array
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..arguments import DocPair
from ..outcomes import Gold
from .features import Resources, extractors

_CUT_OFF = 5
_CUT_GROUPS = ("bag of words", "word pairs", "dependency rules", "production rules")
_COSTS = (0.001, 0.003, 0.01, 0.03, 0.1)

Classifier = Callable[[Sequence[DocPair]], list[str]]


class FeatureTable:
    """The features of a corpus's pairs, found once for all tasks. `groups` names those that it has."""

    def __init__(self, pairs: Sequence[DocPair], resources: Resources) -> None:
        from scipy import sparse

        groups = extractors(pairs, resources)
        self.groups = list(groups)
        self._rows = {pair: row for row, pair in enumerate(pairs)}
        blocks, least = [], []
        for name, extract in groups.items():
            known: dict[str, int] = {}
            columns, starts = array("i"), [0]
            for pair in pairs:
                columns.extend(
                    known.setdefault(feature, len(known)) for feature in sorted(set(extract(pair)))
                )
                starts.append(len(columns))
            data = np.ones(len(columns)), np.array(columns), starts
            blocks.append(sparse.csr_matrix(data, shape=(len(pairs), len(known))))
            least.append(np.full(len(known), _CUT_OFF if name in _CUT_GROUPS else 1))
        self._matrix = sparse.hstack(blocks, format="csr")
        self._least = np.concatenate(least)

    def columns(self, training: Sequence[DocPair]) -> np.ndarray:
        """The features that enough of the training pairs have."""
        counts = self._matrix[[self._rows[pair] for pair in training]].getnnz(axis=0)
        return np.flatnonzero(counts >= self._least)

    def classifiers(
        self, pairs: Sequence[DocPair], golds: Sequence[Gold], reweight: bool
    ) -> Iterator[Classifier]:
        """An SVM for each cost, for dev to choose from. A pair's several classes share its weight."""
        from sklearn.svm import LinearSVC

        matrix = self._matrix[:, self.columns(pairs)]
        cases = [
            (self._rows[p], o.name, 1 / len(gold)) for p, gold in zip(pairs, golds, strict=True) for o in gold
        ]
        rows, classes, shares = map(list, zip(*cases, strict=True))
        for cost in _COSTS:
            svm = LinearSVC(C=cost, class_weight="balanced" if reweight else None, random_state=0)
            svm.fit(matrix[rows], classes, sample_weight=shares)

            def classify(some: Sequence[DocPair], svm: LinearSVC = svm) -> list[str]:
                return svm.predict(matrix[[self._rows[pair] for pair in some]]).tolist()

            yield classify
