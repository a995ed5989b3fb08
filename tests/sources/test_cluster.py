import pytest
from support import COMMANDS, ffts


def test_dask_gives_the_same(ranks):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        for command in COMMANDS:
            assert ffts(*command, ".", "--scheduler", cluster.scheduler_address) == ffts(
                *command, "."
            )


def test_a_cluster_with_no_workers_ends_with_a_message(ranks, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("ffts_construct.sources.cluster.PATIENCE", 1.0)
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        result = ffts("ranks", ".", "--scheduler", cluster.scheduler_address)
    assert result.status == 2 and "it has no workers" in result.err
