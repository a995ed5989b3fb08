"""Results as text, JSON, DOT and HTML. Nothing is decided here."""
