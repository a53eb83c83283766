"""Implicit discourse relation recognition for spaCy."""

from .arguments import Explanation
from .component import ImplicitRelation
from .errors import InputError
from .relation import Annotation, Relation

__all__ = ["Annotation", "Explanation", "ImplicitRelation", "InputError", "Relation"]
