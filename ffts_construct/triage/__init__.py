"""Explains a failure from what its log holds."""
