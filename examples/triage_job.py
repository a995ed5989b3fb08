"""Names the rank to look at in a job's logs, and lists the copies of each task that failed.

Usage: python examples/triage_job.py examples/job
"""

import sys

import ffts_construct as ffts


def print_verdict(job: ffts.JobVerdict) -> None:
    if not job.findings:
        print(job)  # says what was read
        return
    verdict = job.findings[0]
    print(f"{verdict.cause} ({verdict.certainty}): ranks {verdict.ranks}")
    for rank in verdict.suspects:
        print(f"  look at {rank.host}, device {rank.device}, pid {rank.pid}")


def print_copies(task: ffts.Task) -> None:
    print(f"{task.origin.source}: {len(task)} contexts")
    for id, copy in task.of_type(ffts.Sdma).items():
        source, destination = copy.source_address_base, copy.destination_address_base
        print(f"  context {id}: {copy.tail_data_length} bytes, {source:#x} -> {destination:#x}")


if __name__ == "__main__":
    logs = sys.argv[1:]
    print_verdict(ffts.ranks(*logs))
    for failed in ffts.read(*logs, failed=True):
        print_copies(failed)
