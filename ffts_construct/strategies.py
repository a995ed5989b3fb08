"""Hypothesis strategies for contexts, tasks and producer workloads. Needs the `fuzz` extra."""

from ffts_construct.fuzzing.strategies import (
    FaultyTask,
    contexts,
    faulty_tasks,
    sqes,
    tasks,
    workloads,
)

__all__ = ["FaultyTask", "contexts", "faulty_tasks", "sqes", "tasks", "workloads"]
