"""The rules of `check`. Importing a module registers its rules."""

from ffts_construct.graph.rules import counts, fields, launch, lists, memory
from ffts_construct.graph.rules.base import RULES

__all__ = ["RULES", "counts", "fields", "launch", "lists", "memory"]
