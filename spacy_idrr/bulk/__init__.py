"""Labels and profiles a whole corpus."""

from .inputs import Corpus
from .job import Summary, predict_corpus
from .labelling import Selection
from .profile import Profile, profile_corpus
from .workers import Workers

__all__ = ["Corpus", "Profile", "Selection", "Summary", "Workers", "predict_corpus", "profile_corpus"]
