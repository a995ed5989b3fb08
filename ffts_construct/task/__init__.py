"""What an input yields, and what a context does, in words."""
