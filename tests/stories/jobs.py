"""Jobs as the processes that `judge` is given, for what the simulator does not plant.

Rank N is on device N % 4 of host N // 4, unless a story says otherwise. Times are seconds.
"""

from datetime import timedelta
from functools import partial
from itertools import count

from msgspec.structs import replace
from simulator import START

from ffts_construct import Core, Endpoint, Failure, Operator, ProcessKey
from ffts_construct.sources.logs.events import Heartbeat, Where
from ffts_construct.sources.logs.process import Member, Process
from ffts_construct.triage.ranks.verdict import judge
from ffts_construct.views.ranks import names, states, step_in_words


def clock(seconds):
    return (
        None
        if seconds is None
        else f"{START + timedelta(seconds=seconds):%Y-%m-%d-%H:%M:%S}.000.000"
    )


def at(rank):
    return Endpoint(f"h{rank // 4}", rank % 4)


def wait(group="w", index=5, time=700, name="AllReduce", timeout="600s", operator=(), **facts):
    called = Operator(name=name, index=index, **dict(operator)) if name else None
    usual = {
        "kind": "hang",
        "engine": "notify",
        "task_id": 1,
        "communicator": group,
        "operator": called,
    }
    return Failure(**usual | {"time": clock(time), "timeout": timeout} | facts)


def calls(**operator):
    return wait(operator=operator)


def waits_for(*peers, **options):
    return wait(operator={"peers": peers}, **options)


def sends(peer, tag, group="w"):
    operator = {"counter": "pair", "peers": () if peer is None else (peer,)}
    return wait(group, name="Send", operator=operator, collective=f"SendRecv_{tag}_{group}")


def crash(time=90, name="Add_1", **facts):
    cores = [Core(errcode=(1 << 23, 0, 0))]
    return Failure(
        kind="kernel",
        engine="core",
        task_id=2,
        kernel_name=name,
        core_reports=cores,
        time=clock(time),
        **facts,
    )


def bad_copy(*peers, time=95, code=0x222, group="w", name="AllReduce"):
    operator = Operator(name=name, peers=peers) if name else None
    return Failure(
        kind="copy",
        engine="copy",
        task_id=3,
        task_code=code,
        communicator=group,
        operator=operator,
        time=clock(time),
    )


def link(far, time=200, near=None):
    return Failure(
        engine="link",
        far_end=at(far) if isinstance(far, int) else far,
        near_end=near,
        time=clock(time),
    )


def disagrees(far, ours, theirs, group="w"):
    far_end = None if far is None else at(far)
    return Failure(
        engine="mismatch",
        far_end=far_end,
        local_value=ours,
        remote_value=theirs,
        communicator=group,
        time=clock(100),
    )


def beat(status, subject, time=200, by=None, **facts):
    reporter = None if by is None else at(by)
    return Heartbeat(
        status=status,
        subject=at(subject),
        reporter=reporter,
        where=Where(time=clock(time)),
        **facts,
    )


def process(
    rank,
    size,
    *events,
    groups=(),
    world="w",
    start=0,
    root=None,
    left=(),
    last=None,
    run_log=True,
    pid=None,
    label="",
    **facts,
):
    """`groups` and `left` are by communicator: its members, and when it was destroyed."""
    lines, source = count(1), f"r{rank}"

    def where(time):
        return Where(source=source, line=next(lines), time=clock(time))

    key = ProcessKey(
        root=facts.pop("directory", ""), pid=100 + rank if pid is None else pid or None, label=label
    )
    made = Process(
        key=key,
        first=where(start),
        last_time=clock(last),
        **{"in_plog": True, "host": at(rank).host, "device": rank % 4} | facts,
    )
    joined = ({world: range(size)} if world else {}) | dict(groups)
    for name, members in joined.items():
        if rank in members and run_log:
            member = Member(
                rank=members.index(rank),
                size=len(members),
                root=root,
                entered=where(start),
                joined=where(start + 1),
            )
            member.left = where(dict(left)[name]) if name in dict(left) else None
            made.members[name] = member
    for event in events:
        if isinstance(event, Heartbeat):
            heard = Where(source=source, line=next(lines), time=event.where.time)
            made.heartbeats.append(replace(event, where=heard))
            continue
        made.failures.append(failure := replace(event))
        failure.quotes = {str(where(0)): "its line"}
        if failure.communicator:
            made.members.setdefault(
                failure.communicator, Member(rank=failure.rank, size=failure.rank_count)
            )
    return made


def job(*ranks, size=None, **common):
    """Each rank is its events, among which a dict has options of its own; None has no log."""
    processes = []
    for rank, events in enumerate(ranks):
        if events is not None:
            events = events if isinstance(events, list) else [events]
            options = common | {
                k: v for each in events if isinstance(each, dict) for k, v in each.items()
            }
            own = [each for each in events if not isinstance(each, dict)]
            processes.append(
                process(options.pop("rank", rank), size or len(ranks), *own, **options)
            )
    return processes


def judged(make):
    verdict, lines = judge(make()), []
    for each in verdict.findings:
        lines.append(f"{each.cause}, {each.certainty}: {each.message}")
        who = (each.ranks, each.communicator, each.host, each.device, each.pid, each.job)
        lines.append(f"  {who} {' '.join(each.evidence)} {each.next_step[:24]!r}")
        lines += [f"  {step_in_words(step)}" for step in each.chain]
        assert list(each.quotes) == each.evidence
    groups = [f"{names(own)} ({own[0].state}): {text}" for own, text in states(verdict.ranks)]
    numbers = [failure.world_rank for rank in verdict.ranks for failure in rank.failures[:1]]
    return "\n".join(
        [
            *lines,
            "; ".join(groups),
            f"missing {verdict.missing}, world ranks {numbers[:8]}",
            *verdict.notes,
        ]
    )


W, QUIET = wait(), []
PAIRS = {"a": [0, 1], "b": [2, 3], "c": [1, 2], "d": [0, 3]}
ALONE = {"run_log": False, "host": None}
NO_NAME = {"group": None, "name": None}
CONNECT = {"name": None, "engine": "connect", "task_id": None, "timeout": "120s"}
REFUSED = Failure(acl_code=207001, time=clock(50))

FAULTS = {
    "a crash with nobody waiting": lambda: job(crash(), QUIET),
    "like crashes are one finding": lambda: job(crash(), crash(), W, W),
    "unlike crashes, the earlier first": lambda: job(crash(95), crash(90, "Mul_1"), crash(None, "Div_1"), W),
    "a crash of an unnamed kernel": lambda: job(crash(name=None), W, W),
    "a crash after its own timeout": lambda: job([W, crash(800)], W, W),
    "a timeout after its own crash": lambda: job([W, crash(90)], W, W),
    "a crash with no time, beside a timeout": lambda: job([W, crash(None)], W, W),
    "a code with no task after a timeout": lambda: job([W, Failure(acl_code=507015)], W, W),
    "a code with no task is a fault": lambda: job(Failure(acl_code=507015), W, W),
    "a crash that nobody waits for": lambda: job(wait("a"), QUIET, QUIET, crash(), groups=PAIRS),
    "a crash with no run log may be the missing rank": lambda: job(W, W, [crash(), ALONE]),
    "a stranger's crash beside a whole job": lambda: [*job(W, W, QUIET), *job([crash(), ALONE, {"rank": 9}])],
    "a copy that fails by itself": lambda: job(bad_copy(code=None), W, W),
    "a plain copy": lambda: job(bad_copy(code=None, name=None, group=None), W, W),
    "a copy cut off by a crash": lambda: job(bad_copy(1), crash(), W),
    "a copy that names no peer, beside a crash": lambda: job(bad_copy(), crash(), QUIET),
    "a copy whose peer is alive": lambda: job(bad_copy(2), crash(99), W),
    "a copy cut off by an exit": lambda: job([bad_copy(1), beat("lost", 1, 120)], QUIET, QUIET),
    "news that comes too long after the copy": lambda: job([bad_copy(1), beat("lost", 1, 130)], QUIET, QUIET),
    "a copy cut off by a rank that left": lambda: job(bad_copy(1, code=None), {"left": {"w": 80}}, W),
}  # fmt: skip
MISMATCHES = {
    "counts differ": lambda: job(calls(count=8), calls(count=8), calls(count=9)),
    "types differ": lambda: job(calls(data_type="fp32"), calls(data_type="fp16"), calls(data_type="fp32")),
    "reductions differ": lambda: job(calls(reduction="max"), calls(reduction="sum"), calls(reduction="sum")),
    "letter case does not differ": lambda: job(W, wait(name="allreduce"), W),
    "the counts of AllToAllV may differ": lambda: job(*(wait(name="AllToAllV", operator={"count": n}) for n in (1, 1, 2))),
    "a lost count is not another": lambda: job(calls(count=8), W, calls(count=8), calls(count=9)),
    "a tie": lambda: job(calls(count=8), calls(count=9)),
    "a majority that missing logs could outvote": lambda: job(calls(count=8), calls(count=8), calls(count=9), None),
    "five camps": lambda: job(*(calls(count=n) for n in (1, 1, 2, 3, 4, 5))),
    "AIV counts apart": lambda: job(calls(count=8), calls(count=8), calls(count=9, counter="aiv")),
    "a mismatch among AIV kernels": lambda: job(*(calls(count=n, counter="aiv") for n in (8, 8, 9))),
    "a mismatch with a silent rank": lambda: job(calls(count=8), calls(count=8), calls(count=8), calls(count=9), QUIET),
    "two mismatches, the larger first": lambda: job(*(wait(g, operator={"count": n}) for g, n in zip("aabbb", (1, 2, 1, 1, 2), strict=True)), groups={"a": [0, 1], "b": [2, 3, 4]}),
    "HCCL's own comparison": lambda: job(disagrees(2, "count 8", "count 9"), disagrees(2, "count 8", "count 9"), QUIET),
    "both ends report it": lambda: job(disagrees(1, "tag x", "tag y", None), disagrees(0, "tag y", "tag x", None), groups={"a": [0, 1]}),
    "its peer is not named": lambda: job(disagrees(None, "tag x", "tag y"), QUIET, W),
}  # fmt: skip
DEADLOCKS = {
    "two communicators": lambda: job(wait("a"), W, groups={"a": [0, 1]}),
    "a cycle of four": lambda: job(wait("a"), wait("c"), wait("b"), wait("d"), groups=PAIRS),
    "sends in a ring": lambda: job(sends(1, "0_1"), sends(2, "1_2"), sends(0, "2_0")),
    "sends that do not name their peers": lambda: job(sends(None, "0_1"), sends(None, "0_1"), sends(None, "2_0")),
    "a send and its receive": lambda: job(sends(1, "0_1"), sends(0, "0_1")),
    "a cycle and a silent rank": lambda: job(wait("a"), W, W, QUIET, groups={"a": [0, 1]}),
    "a cycle and a missing log": lambda: job(wait("a"), W, None, groups={"a": [0, 1]}),
    "a cycle and a crash": lambda: job(wait("a"), W, crash(), groups={"a": [0, 1]}),
    "a cycle and a lost rank": lambda: job(wait("a"), [W, beat("lost", 2)], QUIET, groups={"a": [0, 1]}),
    "a cycle and a rank that left": lambda: job(wait("a"), W, {"left": {"w": 50}}, groups={"a": [0, 1]}),
    "a victim of a cycle": lambda: job(wait("a"), wait("b"), W, groups={"a": [0, 1], "b": [0, 1]}),
}  # fmt: skip
FAR = {"world": None, "run_log": False}
LATECOMERS = {
    "launched late": lambda: job(W, W, wait(time=1400, operator={"launched": clock(790)})),
    "launched in time": lambda: job(W, W, wait(time=1400, operator={"launched": clock(640)})),
    "within one host's margin": lambda: job(W, W, wait(time=1310)),
    "just past one host's margin": lambda: job(W, wait(time=705), wait(time=1311)),
    "within the margin between hosts": lambda: job(W, W, W, W, wait(time=1360)),
    "late on a clock that is behind": lambda: job(W, W, W, W, [wait(time=400), {"start": -1000}]),
    "on time on a clock that is ahead": lambda: job(W, W, W, W, [wait(time=5700), {"start": 5000}]),
    "half are late": lambda: job(W, W, wait(time=1400), wait(time=1500)),
    "most are late": lambda: job(W, wait(time=1400), wait(time=1400)),
    "timeouts in minutes, and the default": lambda: job(wait(timeout="10min"), wait(time=2600, timeout="30min(default)"), wait(timeout="600.5"), [wait(timeout=None), {"timeout": "600"}]),
    "a timeout of 0 is none": lambda: job(W, wait(time=1400, timeout="0"), wait(time=1400, timeout="never")),
    "clocks that cannot be compared": lambda: job(*([wait(time=t, rank=n, rank_count=3), {"rank": 4 * n}] for n, t in enumerate((700, 700, 1500))), **FAR),
    "two hosts that seem late": lambda: job(*([wait(time=t, rank=n, rank_count=3), {"rank": 4 * n}] for n, t in enumerate((700, 1500, 1500))), **FAR),
    "only two such clocks": lambda: job(*([wait(time=t, rank=n, rank_count=2), {"rank": 4 * n}] for n, t in enumerate((700, 1500))), **FAR),
    "such clocks and a missing log": lambda: job(*([wait(time=t, rank=n, rank_count=4), {"rank": 4 * n}] for n, t in enumerate((700, 700, 1500))), **FAR),
    "clocks set through a third host": lambda: job(*([wait("c", time=t), {"rank": r, "start": s}] for r, t, s in ((0, 700, 0), (8, 4400, 3000))), {"rank": 4, "start": 1000}, groups={"a": [0, 4], "b": [4, 8], "c": [0, 8]}, world=None),
    "one directory of several hosts": lambda: job(*([wait(time=t, rank=n, rank_count=2), {"device": 0}] for n, t in enumerate((700, 1500))), **FAR, host=None, directory="logs"),
    "one directory of one host": lambda: job(*(wait(time=t, rank=n, rank_count=2) for n, t in enumerate((700, 1500))), **FAR, host=None, directory="logs"),
}  # fmt: skip
LINKS = {
    "both ends report the link": lambda: job(link(1), link(0), W),
    "the far end logs later": lambda: job([link(1), W], {"last": 211}, W),
    "the far end logs no later": lambda: job([link(1), W], {"last": 210}, W),
    "the far end has crashed": lambda: job([link(1), W], crash(), W),
    "the near end has crashed": lambda: job([link(1), crash()], W, W),
    "the far end was lost": lambda: job([link(1), W, beat("lost", 1)], QUIET, W),
    "the far end has left": lambda: job([link(1), W], {"left": {"w": 50}}, W),
    "a link error as the ranks time out": lambda: job([link(1, 704), W], W, W),
    "a link error after the timeouts": lambda: job([link(1, 705), W], W, W),
    "the far end has no log": lambda: job([link(2), W], W, None),
    "the far host was lost": lambda: job([link(4), W, beat("lost", 4)], W, W, W, None),
    "a far end by its NIC": lambda: job([link(Endpoint(nic="n1")), W], [W, {"nic": "n1"}], W),
    "a far end by its physical id": lambda: job([link(3), W], [W, {"physical_device": 3}], W),
    "a log with the link error alone": lambda: job(link(None, near=at(0)), **ALONE),
    "each lost the other's heartbeat": lambda: job([W, beat("lost", 1, by=0)], [W, beat("lost", 0, by=1)], W),
    "only one lost the other's": lambda: job([W, beat("lost", 1, by=0)], [W, beat("stuck", 0, by=1)], W),
    "they lost each other after the timeouts": lambda: job([W, beat("lost", 1, 800, by=0)], [W, beat("lost", 0, 800, by=1)], W),
    "news printed late, that came early": lambda: job([W, beat("lost", 1, 800, by=0, arrived=clock(200))], [W, beat("lost", 0, 800, by=1, arrived=clock(200))], W),
    "a link error and lost heartbeats are one": lambda: job([link(1), W, beat("lost", 1, by=0)], [W, beat("lost", 0, by=1)], W),
}  # fmt: skip
ABSENCES = {
    "one left": lambda: job(W, W, {"left": {"w": 50}}),
    "two left": lambda: job(W, {"left": {"w": 50}}, {"left": {"w": 60}}),
    "it left after the timeouts": lambda: job(W, W, {"left": {"w": 750}}),
    "it left another communicator": lambda: job(W, W, {"left": {"c": 50}}, groups=PAIRS | {"b": [2]}),
    "it left at an unknown time": lambda: job(wait(time=None), wait(time=None), {"left": {"w": 50}}),
    "as many left at unknown times as wait": lambda: job(wait(time=None), {"left": {"w": 50}}),
    "two were lost together, and one later": lambda: job([W, beat("lost", 1), beat("lost", 2, 260), beat("lost", 3, 261)], QUIET, QUIET, QUIET),
    "the earliest news counts": lambda: job([W, beat("lost", 2, 400), beat("lost", 3, 300)], [W, beat("lost", 2, 200)], QUIET, QUIET),
    "lost after the timeouts": lambda: job([W, beat("lost", 2, 750)], W, QUIET),
    "a late summary of a lost heartbeat": lambda: job([W, beat("lost", 2, 750, wording="heartbeat lost")], W, QUIET),
    "news with no time": lambda: job([W, beat("lost", 2, None)], W, QUIET),
    "news with no time from a quiet rank": lambda: job(W, W, W, [beat("lost", 4, None), beat("stuck", 3, None)], QUIET),
    "other news says nothing": lambda: job([W, beat("retry", 1), beat("stuck", 2)], W, QUIET),
    "the waiters are stuck too": lambda: job([W, beat("stuck", 1), beat("stuck", 2)], W, QUIET),
    "one waiter of three is stuck too": lambda: job([W, beat("stuck", 1), beat("stuck", 3)], W, W, QUIET),
    "a lost rank has no log": lambda: job([W, beat("lost", 2)], W, None),
    "one of two without a log was lost": lambda: job([W, beat("stuck", 2)], W, None, None),
    "five without a log were lost": lambda: job([W, *(beat("lost", n) for n in range(1, 6))], size=6),
    "a stranger was lost": lambda: job([W, beat("lost", 9)], W),
    "news in a lone console": lambda: job([wait(**NO_NAME), beat("lost", 9)], **ALONE),
    "two are silent": lambda: job(W, W, W, QUIET, QUIET),
    "as many are silent as wait": lambda: job(W, W, QUIET, QUIET),
    "one is silent and one has no log": lambda: job(W, W, QUIET, None),
    "the silent one has an error": lambda: job(W, W, REFUSED),
    "a named peer has no log": lambda: job(waits_for(3), waits_for(3), None, None),
    "a named peer is out of range": lambda: job(waits_for(2), waits_for(1), size=2),
    "a named peer of a communicator of unknown size": lambda: job(waits_for(3, rank=0), **ALONE),
    "a log is missing in a subgroup": lambda: job(wait("a"), None, wait("c"), QUIET, groups=PAIRS),
    "the subgroup with the fewest missing": lambda: job(wait("a"), None, None, wait("b"), None, groups={"a": [0, 1, 2], "b": [3, 4, 0]}, world=None),
    "the missing rank may be here": lambda: job(wait(rank=0, rank_count=2), REFUSED, **ALONE),
    "graph mode names world ranks": lambda: in_graph_mode(job(QUIET, QUIET, waits_for(3, group="g"), waits_for(1, group="g"))),
    "a send waits for its peer alone": lambda: job(sends(2, "0_2"), sends(2, "1_2"), QUIET, QUIET, QUIET),
    "a send with no peer waits for the absent": lambda: job(sends(None, "0_2"), sends(None, "1_2"), QUIET),
    "connecting to a rank": lambda: job(*[wait(**CONNECT, remote_rank="2")] * 2, QUIET),
    "connecting to a device": lambda: job(wait(**CONNECT, group=None, far_end=at(1)), wait(**CONNECT, group=None, far_end=at(0))),
    "waits in no known communicator": lambda: job(*[wait(**NO_NAME)] * 3, QUIET, groups=PAIRS),
    "such waits and a missing log": lambda: job(*[wait(**NO_NAME)] * 3, None, groups=PAIRS),
    "two are behind": lambda: job(wait(index=4), wait(index=4), W, wait(index=6)),
    "behind, and waiting for a silent rank": lambda: job(wait(index=4), W, W, QUIET),
    "an unknown index is not behind": lambda: job(wait(index=None), W, W),
    "sends are not counted": lambda: job(*(wait(name="BatchSendRecv", index=n, operator={"counter": "batch"}) for n in (1, 2))),
    "a wait for a local stream is a lead": lambda: job(wait(remote_rank="local"), W, waits_for(1, remote_rank="local")),
    "all wait for a local stream": lambda: job(*[wait(remote_rank="local")] * 2),
}  # fmt: skip
EVENT = wait(**NO_NAME, engine="event", time=650, timeout="1s")
WAITS = {
    "an event wait behind a collective": lambda: job([EVENT, W], [EVENT, wait(timeout=None)], EVENT),
    "an event wait and a side stream": lambda: job([EVENT, wait(**NO_NAME)], W, QUIET),
    "side streams add their peers": lambda: job([wait(index=None), waits_for(2, time=820), waits_for(3, time=821)], W, None, None),
    "a later collective does not count": lambda: job([wait(collective="x", index=None), wait(collective="y", index=9)], W, W),
    "a communicator from its tag": lambda: job(*[wait(None, collective="AllReduce_a")] * 2, groups=PAIRS),
    "a kernel that communicates": lambda: job(*[wait(**NO_NAME, engine=e, kernel_name="aiv_x") for e in ("core", "aicpu")], QUIET),
    "the watchdog": lambda: job(*[wait(**NO_NAME, engine="host", task_id=None)] * 2, QUIET),
    "HCCL's report alone": lambda: job(*[wait(engine=None, collective="x")] * 2, QUIET),
    "a timeout of nothing named": lambda: job(*[Failure(acl_code=507046, time=clock(700))] * 2, QUIET),
    "a notify wait that a peer broke": lambda: job(*[wait(task_code=0x222)] * 2, QUIET),
    "a communicator that was never finished": lambda: unfinished(job(*[wait(**CONNECT, group=None)] * 2, QUIET, groups={"a": [0, 1, 2]})),
    "a communicator too large to believe": lambda: job(wait(rank=0, rank_count=1 << 20), **ALONE),
    "processes with nothing but a wait": lambda: job(*([wait(**NO_NAME), {"pid": 0 if n else None}] for n in range(6)), **ALONE, device=None),
    "five crashes with no ranks": lambda: job(*[crash()] * 5, **ALONE, directory="logs"),
    "a host that was made anonymous": lambda: job(W, W, {"host": "%eth0", "directory": "node3"}),
    "ranks of communicators alone": lambda: job(wait("a"), wait("a"), QUIET, QUIET, groups={"a": [0, 1, 2], "b": [2, 3]}, world=None),
    "a launcher's ranks": lambda: job(*([wait(**NO_NAME), {"world_rank": 10 + n}] for n in range(2)), [crash(), {"world_rank": 12}], **ALONE),
    "labels that contradict the largest communicator": lambda: job([W, {"world_rank": 8}], [W, {"world_rank": 9}], {"world_rank": 10}),
    "a labelled console without its plog": lambda: job(W, W, [crash(), ALONE, {"world_rank": 2}]),
    "two communicators that could be the world": lambda: job(wait("a"), QUIET, groups={"a": [0, 1, 7], "b": [1, 5, 6]}, world=None),
}  # fmt: skip


def in_graph_mode(processes):
    for each in processes[1:]:
        each.members["g"] = Member(size=3, world_ranks=(1, 2, 3))
    return processes


def unfinished(processes):
    for each in processes:
        each.members["a"].joined = None
    return processes


def resized(processes, size):
    processes[-1].members["w"].size = size
    return processes


def console(rank, *events, **facts):
    return job([*events, ALONE, {"rank": rank, "in_plog": False, "device": None} | facts])


HUNG = (W, W, QUIET)
MIXES = {
    "two roots": lambda: [*job(*HUNG, root="x"), *job(crash(), W, W, root="y", start=9)],
    "two roots, one restarted": lambda: [*job(*HUNG, root="x"), *job(W, QUIET, W, root="x", start=900), *job(QUIET, QUIET, QUIET, root="y", start=2000)],
    "a quick restart": lambda: [*job(*HUNG), *job(QUIET, W, W, start=20, pid=7)],
    "a restart with other logs missing": lambda: [*job(W, None, QUIET), *job(None, W, None, start=400)],
    "restarts unequally far apart": lambda: [*job(W, None, None, None, W), *job(W, None, None, None, [W, {"start": 2000}], start=900)],
    "a restart and a log of neither": lambda: [*job(*HUNG), *job(*HUNG, start=900), *job([crash(), ALONE, {"rank": 9}])],
    "sizes differ": lambda: resized(job(W, W), 3),
    "roots differ, and one is unknown": lambda: job([W, {"root": "x"}], [W, {"root": "y"}], W),
    "a mix with no failure": lambda: resized(job(QUIET, QUIET), 3),
    "members that joined five minutes apart": lambda: job(W, [W, {"start": 300}], QUIET),
    "two jobs with no communicator in common": lambda: [*job(*HUNG), *job(wait("v"), QUIET, wait("v"), wait("v"), world="v", start=50, pid=7), *job([REFUSED, ALONE, {"rank": 9}])],
    "a copy of the logs": lambda: [*job(*HUNG), *job(QUIET, None, QUIET)],
    "a debug log apart from its run log": lambda: [*job([wait(rank=0), ALONE], [wait(**NO_NAME), ALONE]), *job(QUIET, QUIET, QUIET)],
    "a console by its pid": lambda: [*job(W, W, QUIET), *console(2, crash())],
    "a console by its label": lambda: [*job(W, W, QUIET), *console(2, crash(), pid=0, world_rank=2)],
    "a console by its rank": lambda: [*job(W, QUIET, QUIET), *console(1, wait(rank=1), pid=0)],
    "a console whose pid two hosts have": lambda: [*job(W, W, QUIET, pid=7), *console(2, crash(), pid=7)],
    "its device tells which": lambda: [*job(W, W, QUIET, pid=7), *console(2, crash(), pid=7, device=2)],
    "a console of another host": lambda: [*job(W, W, QUIET), *console(2, crash(), host="h9")],
    "a console with another label": lambda: [*job(W, W, QUIET, label="[a]"), *console(2, crash(), label="[b]")],
    "a console beside a plog with no run log": lambda: [*job([crash(), ALONE]), *console(0, REFUSED)],
    "two plogs with failures stay two": lambda: [*job(W, W, crash()), *job([crash(name="Mul_1"), ALONE, {"rank": 2}])],
}  # fmt: skip

STORIES = {
    name: partial(judged, make)
    for name, make in (
        FAULTS | MISMATCHES | DEADLOCKS | LATECOMERS | LINKS | ABSENCES | WAITS | MIXES
    ).items()
}
