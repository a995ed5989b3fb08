"""The causes that rest on lines that are there: a fault, a mismatch, a cycle, a time, a link."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ffts_construct.graph.walks import cycles, reachable
from ffts_construct.sources.logs.events import seconds
from ffts_construct.task.failure import Failure
from ffts_construct.task.phrasing import phrases, plural
from ffts_construct.triage.ranks.case import (
    Case,
    quotes_of,
    quotes_of_failure,
    quotes_of_wait,
    titles,
)
from ffts_construct.triage.ranks.clocks import MARGIN
from ffts_construct.triage.ranks.job import Peer, Wait
from ffts_construct.triage.ranks.results import Certainty, RankFinding

_MOST_FINDINGS = 16  # of one cause
_MOST_CAMPS = 4
_COUNTS_MAY_DIFFER = ("v", "vc", "sendrecv", "sendrecvgroup")


def faults(case: Case, peers: Sequence[Peer], certainty: Certainty) -> Iterator[RankFinding]:
    """Like failures are one finding. One that blames a peer or a link comes behind the others."""
    groups: dict[str, list[Peer]] = {}
    for peer in sorted(peers, key=lambda peer: _order_of_faults(case, peer)):
        assert peer.fault
        groups.setdefault(peer.fault[1].signature, []).append(peer)
    for position, group in enumerate(list(groups.values())[:_MOST_FINDINGS]):
        assert group[0].fault
        failure, cause = group[0].fault
        what = failure.kernel_name or (failure.operator and failure.operator.name)
        what = f"a copy of {what}" if what and failure.kind == "copy" else what
        what = what or {"copy": "a copy", "kernel": "a kernel"}.get(failure.kind)
        is_first = case.job.waiters and position == 0 and certainty == "proven"
        text = f"{titles(group)} {'failed first' if is_first else 'failed'}"
        text += f"{f' in {what}' if what else ''}: {cause.text.rstrip('.')}."
        if case.job.waiters:
            waits = case.who_waits([peer.id for peer in group], "it" if len(group) == 1 else "them")
            text += f" {waits[0].upper()}{waits[1:]}."
        yield case.finding("failed-first", certainty, text, group, quotes_of_failure(failure))


def _order_of_faults(case: Case, peer: Peer) -> tuple[bool, float]:
    assert peer.fault
    failure, cause = peer.fault
    return cause.name == "peer", case.clocks.time(peer, failure.time) or float("inf")


def _rounds(case: Case) -> list[list[tuple[Peer, Wait]]]:
    """The waiters of each collective: one communicator, counter and index."""
    rounds: dict[object, list[tuple[Peer, Wait]]] = {}
    for peer in case.job.waiters:
        wait = peer.wait
        assert wait
        operator = wait.operator
        if wait.communicator and operator.name and operator.counter in ("collective", "aiv"):
            key = (wait.communicator, operator.counter, operator.index)
            rounds.setdefault(key, []).append((peer, wait))
    return sorted(rounds.values(), key=len, reverse=True)


def _call(wait: Wait) -> dict[str, object]:
    operator = wait.operator
    name = (operator.name or "").lower()
    count = None if name.endswith(_COUNTS_MAY_DIFFER) else operator.count
    return {
        "operator": name,
        "count": count,
        "type": operator.data_type,
        "reduction": operator.reduction,
    }


def _call_in_words(wait: Wait) -> str:
    operator = wait.operator
    count = operator.count is not None and f"count {operator.count}"
    arguments = phrases(count or None, operator.data_type, operator.reduction)
    return f"{operator.name} ({arguments})" if arguments else f"{operator.name}"


def mismatches(case: Case) -> Iterator[RankFinding]:
    found = 0
    for waiters in _rounds(case):
        calls = [_call(wait) for _, wait in waiters]
        # A line that was lost is not another argument.
        differing = [name for name in calls[0] if len({call[name] for call in calls} - {None}) > 1]
        if not differing or (found := found + 1) > _MOST_FINDINGS:
            continue
        camps: dict[object, list[Peer]] = {}
        for (peer, _), call in zip(waiters, calls, strict=True):
            if call[differing[0]] is not None:
                camps.setdefault(tuple(call[name] for name in differing), []).append(peer)
        wait = waiters[0][1]
        index = wait.operator.index
        place = f"operator number {index} of" if index is not None else "their operator in"
        described = [(peers, _call_in_words(peers[0].wait or wait)) for peers in camps.values()]
        yield _camps(case, described, f"{place} {wait.communicator}", wait, index is not None)
    if not found:
        yield from _reported_mismatch(case)


def _camps(
    case: Case, camps: list[tuple[list[Peer], str]], place: str, wait: Wait | None, is_sure: bool
) -> RankFinding:
    """The minority is named, as proven only if no missing log could outvote the majority."""
    camps = sorted(camps, key=lambda camp: -len(camp[0]))
    name = wait.communicator if wait else None
    communicator = case.job.communicators.get(name or "")
    is_tie = len(camps[0][0]) == len(camps[1][0])
    suspects = [] if is_tie else [peer for peers, _ in camps[1:] for peer in peers]
    is_majority = communicator is not None and 2 * len(camps[0][0]) > (communicator.size or 1 << 30)
    shown, others = camps[:_MOST_CAMPS][::-1], camps[_MOST_CAMPS:]
    listed = "; ".join(f"{titles(peers)} called {call}" for peers, call in shown)
    if others:
        listed += f"; and {sum(len(peers) for peers, _ in others)} more differ from all these"
    text = f"the ranks disagree on {place}: {listed}."
    text += " Neither side is the larger, so nobody is named." if is_tie else ""
    quotes = {at: line for peers, _ in shown for at, line in quotes_of_wait(peers[0]).items()}
    certainty: Certainty = "proven" if is_sure and (is_tie or is_majority) else "suspect"
    everyone = [peer.id for peers, _ in camps for peer in peers]
    finding = case.finding(
        "mismatch", certainty, text, suspects, quotes, nodes=everyone, communicator=name
    )
    if certainty == "proven":
        case.explained.update(case.waits.peers(everyone))
    return finding


def _reported_mismatch(case: Case) -> Iterator[RankFinding]:
    """HCCL compares the arguments itself when it makes a link, and both ends may say so."""
    reports = [
        (peer, failure)
        for peer in case.job.peers
        for failure in [f for f in peer.process.failures if f.engine == "mismatch"][:1]
    ]
    if not reports:
        return
    values: dict[Peer, str | None] = {}
    for peer, failure in reports:
        if other := case.job.at(failure.far_end):
            values.setdefault(other, failure.remote_value)
        values[peer] = failure.local_value
    camps: dict[str | None, list[Peer]] = {}
    for peer, value in values.items():
        camps.setdefault(value, []).append(peer)
    peer, failure = reports[0]
    if len(camps) > 1:
        name = peer.wait.communicator if peer.wait else None
        place = f"a collective of {name}" if name else "a collective"
        described = [(peers, f"it with {value}") for value, peers in camps.items()]
        finding = _camps(case, described, place, peer.wait, is_sure=True)
    else:
        text = (
            f"the ranks disagree on a collective: {titles(list(values))} called it with "
            f"{failure.local_value}, and an unnamed peer with {failure.remote_value}."
        )
        finding = case.finding("mismatch", "proven", text, nodes=[each.id for each in values])
        case.explained.update(values)
    finding.quotes = quotes_of_failure(failure) | finding.quotes
    finding.evidence = list(finding.quotes)
    yield finding


def _channel(peer: Peer) -> object:
    """What a waiter is in. A send and its receive share a tag."""
    assert peer.wait
    is_pair = peer.wait.operator.counter == "pair"
    return peer.wait.communicator, _pair(peer.wait) if is_pair else None


def _pair(wait: Wait) -> str:
    return "_".join((wait.failure.collective or "").split("_")[1:3])


def deadlocks(case: Case) -> Iterator[RankFinding]:
    """A cycle that also waits for a rank that is absent may be an effect of that, so it is only a
    suspect; one that waits for a proven culprit is not reported."""
    waits = case.waits
    found = 0
    for component in cycles(waits.edges):
        peers = [peer for peer in waits.peers(component) if peer.wait and peer.wait.communicator]
        if len({_channel(peer) for peer in peers}) < 2 or (found := found + 1) > _MOST_FINDINGS:
            continue
        outside = reachable(waits.edges, component) - set(component)
        absent = [peer for peer in waits.peers(outside) if not peer.wait]
        if any(peer.fault or peer in case.news_of or case.leaving(peer) for peer in absent):
            continue
        cycle = _short_cycle(case, peers)
        members = waits.peers(set(cycle))
        channels = len({_channel(peer) for peer in members})
        text = (
            f"deadlock: {titles(members)} wait for each other, in {plural(channels, 'operator')} "
            "that they called in different orders. There is no single culprit."
        )
        doubt = ""
        if absent or outside & waits.no_logs.keys():
            doubt = " Not every member reported, so the cycle may be an effect."
        elif any(map(_hides_its_peer, members)):
            doubt = " A send or receive does not name its peer, so the cycle is a guess."
        quotes = {at: line for peer in members[:4] for at, line in quotes_of_wait(peer).items()}
        certainty: Certainty = "suspect" if doubt else "proven"
        finding = case.finding("deadlock", certainty, text + doubt, members, quotes)
        finding.chain = case.steps(cycle)
        if not doubt:
            case.explained.update(peers)
        yield finding


def _hides_its_peer(peer: Peer) -> bool:
    assert peer.wait
    return peer.wait.operator.counter == "pair" and not peer.wait.operator.peers


def _short_cycle(case: Case, peers: list[Peer]) -> list[int]:
    """Through a rank of the smallest camp, which is the likeliest to be out of order."""
    camps: dict[object, list[Peer]] = {}
    for peer in peers:
        camps.setdefault(_channel(peer), []).append(peer)
    inside = set(peers)
    cycles_found = []
    for start in min(camps.values(), key=len)[:8]:
        before = [
            each
            for each in case.waits.direct([start.id])
            if each in inside and _channel(each) != _channel(start)
        ]
        cycles_found += [[*case.waits.path(start.id, end.id), start.id] for end in before[:8]]
    if cycles_found:
        return min(cycles_found, key=len)
    first, second = (camp[0].id for camp in list(camps.values())[:2])
    return case.waits.path(first, second) + case.waits.path(second, first)[1:]


class _Timed(NamedTuple):
    peer: Peer
    wait: Wait
    arrived: float
    gave_up: float


def latecomers(case: Case) -> Iterator[RankFinding]:
    found = 0
    for waiters in _rounds(case):
        timed = [
            _Timed(peer, wait, time - wait.timeout, time)
            for peer, wait in waiters
            if wait.timeout and (time := case.clocks.time(peer, wait.failure.time)) is not None
        ]
        by_clock: dict[str, list[_Timed]] = {}
        for each in timed:
            by_clock.setdefault(case.clocks.clock(each.peer), []).append(each)
        splits = (split for own in by_clock.values() if (split := _late_among(case, own)))
        if split := next(splits, None):
            is_sure = waiters[0][1].operator.index is not None and 2 * len(split[1]) <= len(timed)
        elif len(by_clock) > 1 and len(timed) == len(waiters):
            split, is_sure = _late_on_unset_clocks(case, timed), False
        if split and (found := found + 1) <= _MOST_FINDINGS:
            yield _late(case, *split, is_sure)


def _late_among(case: Case, timed: list[_Timed]) -> tuple[_Timed, list[_Timed]] | None:
    first = min(timed, key=lambda each: each.gave_up)
    late = [t for t in timed if t.arrived > first.gave_up + case.clocks.margin(t.peer, first.peer)]
    return (first, late) if late else None


def _late_on_unset_clocks(case: Case, timed: list[_Timed]) -> tuple[_Timed, list[_Timed]] | None:
    """A whole host that seems late has more likely a clock that is ahead. So only one rank alone
    on its host is a suspect, and only if all the others are there and agree on the time."""
    split = _late_among(case, timed)
    communicator = case.job.communicators[timed[0].wait.communicator or ""]
    if not split or len(split[1]) > 1 or len(timed) != communicator.size or len(timed) < 3:
        return None
    return split


def _late(case: Case, first: _Timed, late: list[_Timed], is_sure: bool) -> RankFinding:
    peers, lead = [each.peer for each in late], late[0]
    delay = round(min(each.arrived for each in late) - first.gave_up)
    text = (
        f"{titles(peers)} reached {lead.wait} {delay} s after {first.peer.rank.name} had given up."
    )
    launched = case.clocks.time(lead.peer, lead.wait.operator.launched)
    if case.clocks.clock(lead.peer) != case.clocks.clock(first.peer):
        text += " That is by clocks that the logs give no way to compare."
    elif launched is not None and launched > first.gave_up - MARGIN:
        text += " It was launched late too, so the host was slow."
    elif launched is not None:
        text += " It was launched in time, so earlier work on the stream held it up."
    quotes = quotes_of_wait(lead.peer) | quotes_of_wait(first.peer)
    certainty: Certainty = "proven" if is_sure else "suspect"
    name = lead.wait.communicator
    finding = case.finding("late", certainty, text, peers, quotes, communicator=name)
    if is_sure:
        case.explained.update(peers)
    return finding


def links(case: Case) -> Iterator[RankFinding]:
    """A peer that has gone causes the same errors, so the far end must be seen alive later."""
    seen: set[frozenset[object]] = set()
    for peer in case.job.peers:
        for failure in (each for each in peer.process.failures if each.engine == "link"):
            far = case.job.at(failure.far_end)
            pair = frozenset([peer, far or failure.far_end])
            certainty = _link_certainty(case, peer, far, failure)
            if certainty and pair not in seen and len(seen) < _MOST_FINDINGS:
                seen.add(pair)
                near_name = peer.title if peer.process.members else failure.near_end or peer.title
                far_name = far.title if far else failure.far_end or "a peer"
                text = f"the link between {near_name} and {far_name} failed: RoCE retries ran out."
                if certainty == "suspect":
                    text += " The far end is not seen alive afterwards, so it may have exited."
                ends = [peer, far] if far else [peer]
                yield _link(case, certainty, text, ends, quotes_of_failure(failure))
    yield from _lost_to_each_other(case, seen)


def _link(
    case: Case, certainty: Certainty, text: str, ends: list[Peer], quotes: dict[str, str]
) -> RankFinding:
    finding = case.finding("link", certainty, text, ends, quotes)
    if certainty == "proven":
        case.explained.update(ends)
    return finding


def _link_certainty(case: Case, peer: Peer, far: Peer | None, error: Failure) -> Certainty | None:
    if peer.fault or case.is_before_timeouts(peer, error.time, slack=5) is False:
        return None
    if far is None:
        is_lost = any(error.far_end and node.host == error.far_end.host for node in case.heartbeats)
        return None if is_lost else "suspect"
    if far.fault:
        return None
    if far.wait or any(each.engine == "link" for each in far.process.failures):
        return "proven"
    then, last = (
        case.clocks.time(*each) for each in ((peer, error.time), (far, far.process.last_time))
    )
    if (
        then
        and last
        and case.clocks.clock(peer) == case.clocks.clock(far)
        and last > then + case.clocks.margin(peer, far)
    ):
        return "proven"
    return None if far in case.news_of or case.leaving(far) else "suspect"


def _lost_to_each_other(case: Case, seen: set[frozenset[object]]) -> Iterator[RankFinding]:
    """Each of two ranks lost the other's heartbeat, and both lived to time out."""
    lost = {}
    for peer in case.job.waiters:
        assert peer.wait
        for beat in peer.process.heartbeats:
            time = seconds(beat.arrived or beat.where.time)
            is_early = case.is_before_timeouts(peer, beat.arrived or beat.where.time)
            if beat.status == "lost" and time and is_early:
                lost[case.job.at(beat.reporter), case.job.at(beat.subject)] = beat
    for (a, b), beat in lost.items():
        if (
            a
            and b
            and a.wait
            and b.wait
            and (b, a) in lost
            and frozenset([a, b]) not in seen
            and len(seen) < _MOST_FINDINGS
        ):
            seen.add(frozenset([a, b]))
            text = (
                f"the link between {a.title} and {b.title} failed: each lost the other's "
                "heartbeat, and both were alive."
            )
            yield _link(case, "proven", text, [a, b], quotes_of([beat.where, lost[b, a].where]))
