from ffts_construct.fuzzing.graphs import graph_of


def test_parts_side_by_side_and_in_series():
    parts = [("fan-out", 2), ("chain", 1), ("apart", 1)]
    assert graph_of(parts, in_series=False) == (7, [(0, 1), (0, 2), (3, 4)])
    assert graph_of(parts, in_series=True) == (7, [(0, 1), (0, 2), (2, 3), (3, 4), (4, 5)])
