"""Edges, memory accesses, rules, replay and diff: pure functions of a task."""
