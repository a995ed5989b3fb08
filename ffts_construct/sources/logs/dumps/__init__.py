"""The fast path for context words: a table of forms, and a handler for each."""
