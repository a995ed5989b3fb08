import pytest
from support import workload_of

from ffts_construct.fuzzing.declines import hints, traits_of

STREAMS = "wait 1;post 1;stream 1;sync 1;post 2;stream 0;sync 2"


@pytest.mark.parametrize(
    ("accepted", "declined", "expected"),
    [
        (["wait 1", "record 8"], ["kernel 8 16 1", "copy 8 64 1"], ["2 of the declined have an operation other than wait,record: try --operations wait,record"]),
        (["wait 1;wait 2"], ["wait 1;wait 2;edge 0 1", "wait 1;launch;wait 1", "wait 1"], [
            "1 of the declined have edges: try --shape list, or --shape streams",
            "1 more of the declined have several launches: try --launches 1",
        ]),
        (["reduce 8 64 4 1 7"], ["reduce 8 64 8 1 7"], ["1 of the declined have a copy of over 4 bytes: try --max-length 4"]),
        (["wait 1;stream 0"], [STREAMS], ["1 of the declined have a stream count above 1: try --max-streams 1"]),
        (["wait 1;wait 2;edge 0 1", "wait 1;launch;wait 1"], ["wait 1;wait 2;edge 1 0"], ["the declined have nothing in common that an option leaves out"]),
    ],
)  # fmt: skip
def test_hints(accepted, declined, expected):
    traits = ([traits_of(workload_of(text)) for text in texts] for texts in (accepted, declined))
    assert list(hints(*traits)) == expected
