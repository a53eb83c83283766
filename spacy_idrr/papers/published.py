"""The figures that the two papers report, in percent. None of them was measured with this code."""

from .tasks import CONLL, FOUR_WAY, ONE_AGAINST_ALL, WITH_ENTREL

COUNTS = {"train": (1942, 3342, 7004, 760), "dev": (197, 295, 671, 64), "test": (152, 279, 574, 85)}
"""Zhang et al., Table 2: Comparison, Contingency, Expansion and Temporal."""

SCORES: dict[str, dict[str, dict[str, tuple[float, ...]]]] = {
    "pdtb2": {
        # Zhang et al., Table 4: F1 of each class, accuracy and macro-F1.
        FOUR_WAY: {
            "s_inatt": (33.3, 50.4, 55.7, 25.0, 47.8, 41.1),
            "c_inatt": (37.9, 50.4, 55.6, 26.0, 48.4, 42.5),
            "outatt": (33.3, 48.1, 61.9, 27.1, 50.2, 42.6),
            "s_fullatt": (36.4, 52.7, 56.3, 29.9, 49.1, 43.8),
            "c_fullatt": (33.1, 51.0, 61.3, 31.1, 52.1, 44.1),
        },
        # Zhang et al., Table 3: F1 of each class against the others.
        ONE_AGAINST_ALL: {
            "svm": (33.68, 50.82, 62.19, 24.73),
            "scnn": (33.22, 52.04, 69.59, 30.54),
            "s_inatt": (33.78, 52.53, 70.48, 31.52),
            "c_inatt": (34.59, 52.11, 70.62, 31.79),
            "outatt": (33.87, 53.32, 70.70, 33.44),
            "s_fullatt": (34.94, 54.03, 71.02, 33.94),
            "c_fullatt": (34.84, 54.11, 71.11, 34.11),
        },
        # Cianflone and Kosseim, Table 4.
        WITH_ENTREL: {"ca": (30.56, 54.80, 80.72, 27.15), "csa": (27.02, 49.86, 77.45, 24.43)},
    },
    # Cianflone and Kosseim, Table 3: dev, test and blind.
    "conll16": {CONLL: {"ca": (39.42, 35.63, 38.25), "csa": (36.58, 28.05, 35.07)}},
}
