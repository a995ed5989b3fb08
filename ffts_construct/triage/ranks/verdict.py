"""From the logs of a job's ranks to the one to look at."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ffts_construct.sources.discover import Reader
from ffts_construct.sources.files import StrPath
from ffts_construct.sources.logs.process import Process
from ffts_construct.sources.read import processes_in, start_reading
from ffts_construct.sources.request import Request
from ffts_construct.sources.selection import Selection
from ffts_construct.task.phrasing import plural
from ffts_construct.triage.ranks import absent, jobs, present
from ffts_construct.triage.ranks.advice import AFTER_A_MIX
from ffts_construct.triage.ranks.case import Case, quotes_of, titles
from ffts_construct.triage.ranks.job import Job, Peer
from ffts_construct.triage.ranks.results import JobVerdict, RankFinding

if TYPE_CHECKING:
    from concurrent.futures import Executor


def ranks(
    *paths: StrPath,
    executor: "Executor | None" = None,
    progress: Callable[[int, int], object] | None = None,
) -> JobVerdict:
    """Name the rank that the others wait for, from the `run/` and `debug/` logs of all of them.

    With an `executor`, the logs are scanned in its workers. `progress(done, total)` is told of the
    bytes scanned.
    """
    no_tasks = Selection(numbers=frozenset())
    request = Request(Reader(only_logs=True), no_tasks, byte_order=None, wants_words=False)
    reading = start_reading(paths, request, executor, progress)
    for _ in reading:
        pass
    verdict = judge(processes_in(reading))
    verdict.warnings, verdict.unread = reading.warnings, reading.unread
    verdict.coverage = reading.coverage
    return verdict


def judge(processes: Sequence[Process]) -> JobVerdict:
    """The verdict on these processes. As a side effect, each failure gets its world rank."""
    known = [each for each in processes if each.members or each.failures or each.heartbeats]
    parts = jobs.split(known)
    if isinstance(parts, jobs.Conflict):
        return _mixed(known, parts)
    verdict = JobVerdict()
    for number, part in enumerate(parts):
        job = Job(part, number)
        findings = _findings(Case(job))
        for finding in findings:
            finding.job = number
            if len(parts) > 1:
                finding.message = f"In {_job_name(part, number, len(parts))}: {finding.message}"
        if not verdict.findings and (findings or number == 0):
            verdict.notes = _notes(job, findings)
            verdict.missing = job.communicators[job.numbering].missing if job.numbering else []
        verdict.findings += findings
        verdict.ranks += [peer.rank for peer in job.peers]
    if len(parts) > 1:
        verdict.notes.insert(0, f"The logs are of {len(parts)} jobs or restarts, judged apart.")
    return verdict


def _findings(case: Case) -> list[RankFinding]:
    """Every finding that applies, the most conclusive first."""
    faulted = [peer for peer in case.job.peers if peer.fault]
    cut_off = {peer: cause for peer in faulted if (cause := _cut_off_by(case, peer))}
    causes = [cause for each in cut_off.values() for cause in each]
    awaited = case.waits.awaited | {peer.id for peer in causes}
    roots = [p for p in faulted if p not in cut_off and (p.id in awaited or not case.job.waiters)]
    aside = [peer for peer in faulted if peer not in cut_off and peer not in roots]
    # With no run log, a process that failed may well be the member that seems to have no log.
    unplaced = [peer for peer in aside if jobs.started(peer.process) is None]
    has_gap = bool(case.waits.no_logs) or None in case.waited_in or not case.job.world
    unplaced = unplaced if has_gap else []

    findings = [*present.faults(case, roots, "proven"), *present.faults(case, unplaced, "suspect")]
    findings += present.mismatches(case)
    deadlocks = list(present.deadlocks(case))
    findings += deadlocks
    findings += present.latecomers(case)
    findings += present.links(case)
    findings += absent.gone(case, [peer for peer in causes if peer.is_quiet])
    case.explained.update(case.waits.victims([peer.id for peer in cut_off]))
    silent = list(absent.silent(case))
    findings += [each for each in silent if each.cause == "silent" or not findings]
    findings += absent.no_log(case)
    findings += absent.behind(case)
    if case.job.waiters and not findings:
        findings.append(absent.undecided(case))
    if any(each.cause == "silent" for each in findings):  # it may have caused the cycle
        findings.sort(key=lambda each: each.cause == "deadlock" and each.certainty == "suspect")
    findings.sort(key=lambda each: each.certainty != "proven")
    rest = [peer for peer in aside if peer not in unplaced]
    return [*findings, *present.faults(case, rest, "suspect")]


def _cut_off_by(case: Case, peer: Peer) -> list[Peer]:
    """A bus error may be the effect of a peer's crash or exit. Gives those peers."""
    assert peer.fault
    failure, cause = peer.fault
    named = failure.operator.peers if failure.operator and failure.kind == "copy" else ()
    if cause.name != "peer" and not named:
        return []
    communicator = case.job.communicators.get(failure.communicator or "")
    others = [communicator.by_rank[r] for r in named if communicator and r in communicator.by_rank]
    if others:
        return [each for each in others if each is not peer and each in case.departed]
    return [each for each in case.departed if each is not peer][:16] if cause.name == "peer" else []


def _notes(job: Job, findings: list[RankFinding]) -> list[str]:
    notes = []
    names = [finding.communicator for finding in findings[:1]]
    for name in dict.fromkeys([*names, job.world]):
        if communicator := job.communicators.get(name or ""):
            read, size = len(communicator.members), communicator.size
            of = f"{read} of the {size} members" if size else plural(read, "member")
            unknown = "" if size else ", whose size is not in them"
            notes.append(f"Read the logs of {of} of {name}{unknown}.")
    if not notes:
        notes.append(f"Read the logs of {plural(len(job.peers), 'process', 'processes')}.")
    by_timeout: dict[float, list[Peer]] = {}
    for peer in job.waiters:
        # Connections, events and the watchdog have limits of their own.
        if peer.wait and peer.wait.timeout and peer.wait.failure.engine == "notify":
            by_timeout.setdefault(peer.wait.timeout, []).append(peer)
    if len(by_timeout) > 1:
        rarest = sorted(by_timeout.items(), key=lambda item: len(item[1]))[-4:]
        listed = "; ".join(f"{timeout:g} s on {titles(peers)}" for timeout, peers in rarest)
        notes.append(f"The timeouts differ: {listed}. A short one gives up on a peer that is slow.")
    return notes


def _job_name(processes: list[Process], number: int, count: int) -> str:
    times = (m.entered.time for each in processes for m in each.members.values() if m.entered)
    start = next(filter(None, times), None)
    return f"job {number + 1} of {count}" + (f", started {start[:19]}" if start else "")


def _mixed(processes: list[Process], conflict: jobs.Conflict) -> JobVerdict:
    verdict = JobVerdict(ranks=[Job([each]).peers[0].rank for each in processes])
    verdict.notes.append(f"Read the logs of {len(processes)} processes, of more than one job.")
    if any(each.failures for each in processes):
        quotes = quotes_of(conflict.evidence)
        finding = RankFinding(
            cause="undecided",
            certainty="none",
            communicator=conflict.communicator,
            message="The logs mix two jobs or restarts that cannot be told apart: in "
            f"{conflict.communicator}, {conflict.what}.",
            evidence=list(quotes),
            quotes=quotes,
            next_step=AFTER_A_MIX,
        )
        verdict.findings.append(finding)
    return verdict
