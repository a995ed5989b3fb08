"""Bytes to records and back, derived from the field table. No I/O."""
