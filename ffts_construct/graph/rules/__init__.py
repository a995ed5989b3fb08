"""The rules of `check`. Importing a module registers its rules."""

from ffts_construct.graph.rules import conventions, counts, fields, launch, lists, memory
from ffts_construct.graph.rules.base import RULES

__all__ = ["RULES", "conventions", "counts", "fields", "launch", "lists", "memory"]
