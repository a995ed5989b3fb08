import os
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from printing import failed, log, r5, split
from support import COMMANDS, ffts, ffts_process, task_of, write

from ffts_construct import explain, read
from ffts_construct.sources import batch
from ffts_construct.sources.workers import process_pool


@pytest.mark.parametrize("command", COMMANDS)
def test_a_process_pool_gives_the_same(command, ranks):
    alone = ffts(*command, ".")
    assert alone.status == 0 and alone.out
    assert ffts_process(*command, ".", "--jobs", 2) == alone


def test_any_executor_and_a_file_that_vanishes(ranks):
    with ThreadPoolExecutor(2) as executor:
        reading = read(".", executor=executor)
        os.remove("rank3/debug/plog/plog-4711_1.log")
        assert len(list(reading)) == 10
    [warning] = reading.warnings
    assert "rank3/debug/plog/plog-4711_1.log: cannot be read" in warning


def read_or_die(each, **options):
    if "rank2" in each.name:
        os._exit(1)
    return batch.read_batch_whole(each, **options)


def test_a_dead_worker_costs_only_its_own_files(ranks, monkeypatch):
    monkeypatch.setattr("ffts_construct.sources.read.read_batch_whole", read_or_die)
    with process_pool(2) as executor:
        reading = read(".", executor=executor)
        ranks_read = [task.origin.source.split("/")[1] for task in reading]
    assert ranks_read == [f"rank{n}" for n in (0, 0, 1, 3, 4, 4, 5, 6, 7)]
    assert reading.warnings == [
        f"./rank2/debug/plog/plog-4711_{part}.log: not read: its worker died" for part in (0, 1)
    ]


def read_with_a_bug(each, **options):
    raise ZeroDivisionError


def test_a_bug_in_a_worker_is_as_loud_as_without(ranks, monkeypatch):
    monkeypatch.setattr("ffts_construct.sources.read.read_batch_whole", read_with_a_bug)
    with pytest.raises(ZeroDivisionError), process_pool(2) as executor:
        list(read(".", executor=executor))


def test_explaining_many_ranks_holds_few_of_their_tasks(here):
    text = log([*r5(split(task_of("LABEL;" * 200).to_bytes()), 4, 5), failed(4, 5, 3)])

    def peak(count):
        for rank in range(count):
            write(f"{count}/{rank}/plog-4711_1.log", text)
        tracemalloc.start()
        try:
            explanations = explain(str(count)).explanations
            assert [each.context_side for each in explanations] == ["host"] * count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # fills the caches
    assert peak(30) < 1.5 * peak(3)
