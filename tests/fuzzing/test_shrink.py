from support import with_builder

from ffts_construct import fuzz
from ffts_construct.fuzzing.workload import Workload


def test_a_fault_that_only_a_drawn_workload_finds_is_shrunk_too():
    def forgetful(workload):
        if workload.most_successors > 60:
            workload = Workload(
                workload.operations, workload.edges[:-1] if workload.most_predecessors < 2 else ()
            )
        return with_builder(workload)

    failure = fuzz(forgetful, seed=2, operations=["wait"], max_operations=200).failure
    assert (len(failure.workload.operations), failure.workload.most_successors) == (62, 61)
