"""The models and experiments of Zhang et al. (2018) and Cianflone and Kosseim (2018)."""
