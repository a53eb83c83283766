"""Implicit discourse relation recognition for spaCy."""

from .arguments import Explanation
from .component import ImplicitRelation
from .errors import InputError
from .papers import architectures, batching, lbfgs  # noqa: F401  Importing registers them.
from .relation import Annotation, Relation
from .view import render

__all__ = ["Annotation", "Explanation", "ImplicitRelation", "InputError", "Relation", "render"]
