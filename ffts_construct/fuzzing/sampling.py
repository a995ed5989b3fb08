"""Draws from a strategy outside a test."""

from typing import TYPE_CHECKING, TypeVar

from ffts_construct.errors import require

if TYPE_CHECKING:
    import hypothesis
else:
    hypothesis = require("hypothesis", "fuzz")

T = TypeVar("T")


def sample(strategy: "hypothesis.strategies.SearchStrategy[T]", count: int, seed: int) -> list[T]:
    """Up to `count` examples; the same ones for one seed and one version of Hypothesis."""
    drawn: list[T] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        database=None,
        deadline=None,
        derandomize=False,
    )
    @hypothesis.given(strategy)
    def draw(example: T) -> None:
        drawn.append(example)

    draw()
    return drawn[:count]
