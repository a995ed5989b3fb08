"""Strategies, and the harness that runs a producer on workloads."""
