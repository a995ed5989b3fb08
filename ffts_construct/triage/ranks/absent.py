"""The causes that rest on a rank's absence, and what is said when there is no cause."""

from collections.abc import Iterator

from ffts_construct.graph.walks import reachable
from ffts_construct.sources.logs.events import Heartbeat
from ffts_construct.task.failure import Endpoint
from ffts_construct.task.phrasing import plural
from ffts_construct.triage.cause import cause_of
from ffts_construct.triage.ranks.advice import AFTER_A_KILL
from ffts_construct.triage.ranks.case import (
    Case,
    quotes_of,
    quotes_of_failure,
    quotes_of_membership,
    quotes_of_wait,
    ranks_in_words,
    titles,
)
from ffts_construct.triage.ranks.job import Peer
from ffts_construct.triage.ranks.results import Certainty, RankCause, RankFinding

_NEWS: dict[str | None, tuple[RankCause, str]] = {
    "lost": ("exited", "exited or got cut off: the heartbeat was lost"),
    "stuck": ("never-entered", "never entered: alive by the heartbeat, but in no collective"),
}


def _quiet_roots(case: Case) -> list[Peer]:
    return [peer for peer in case.waits.peers(case.waits.awaited) if peer.is_quiet]


def _them(count: int) -> str:
    return "it" if count == 1 else "them"


def gone(case: Case, also: list[Peer]) -> Iterator[RankFinding]:
    """`also` are processes that nobody waits for, but whose absence made a copy fail."""
    quiet = list(dict.fromkeys([*_quiet_roots(case), *also]))
    left = [(peer, where) for peer in quiet if (where := case.leaving(peer))]
    peers = [peer for peer, _ in left]
    nodes = [peer.id for peer in peers]
    is_timed = all(case.is_before_timeouts(peer, where.time) for peer, where in left)
    if left and (is_timed or len(left) < len(case.waits.victims(nodes))):
        text = f"{titles(peers)} destroyed the communicator and left; "
        text += f"{_effect(case, peers, also)}."
        certainty: Certainty = "proven" if is_timed else "suspect"
        yield case.finding("exited", certainty, text, peers, quotes_of(w for _, w in left[:4]))
    for status, (cause, what) in _NEWS.items():
        beats = {p: case.news_of[p] for p in quiet if p in case.news_of and p not in peers}
        named = [peer for peer, beat in beats.items() if beat.status == status]
        if named:
            text = f"{titles(named)} {what}; {_effect(case, named, also)}."
            quotes = quotes_of(beats[peer].where for peer in named[:4])
            yield case.finding(cause, "proven", text, named, quotes)
        strangers = {
            node: beat
            for node, (beat, _) in case.heartbeats.items()
            if beat.status == status and case.job.at(node) is None
        }
        if strangers and not named:
            yield from _gone_without_a_log(case, cause, what, strangers)


def _effect(case: Case, peers: list[Peer], broke_a_copy: list[Peer]) -> str:
    nodes = [peer.id for peer in peers]
    if not case.waits.direct(nodes) and any(peer in broke_a_copy for peer in peers):
        return "that made another rank's copy fail"
    return case.who_waits(nodes, _them(len(peers)))


def _gone_without_a_log(
    case: Case, cause: RankCause, what: str, news: dict[Endpoint, Heartbeat]
) -> Iterator[RankFinding]:
    """News spreads from rank to rank, so one log can name a device whose own log is missing."""
    nodes = _no_log_roots(case)
    has_unknown_members = any(
        peer.process.host is None or (peer.wait and peer.wait.communicator is None)
        for peer in case.job.waiters
    )
    if not nodes and not has_unknown_members:
        return
    devices = ", ".join(map(str, list(news)[:4])) + (", ..." if len(news) > 4 else "")
    waits = case.who_waits(nodes, _them(len(news))) if nodes else "other ranks timed out"
    # The news is of a device. Which rank that is follows only if no other log is missing.
    everyone = case.job.communicators.get(case.job.numbering or "")
    name, ranks = (everyone.name, everyone.missing) if everyone else (None, [])
    is_known = len(ranks) == len(news)
    who = f"{ranks_in_words(ranks)} of {name} ({devices})" if is_known else f"the rank on {devices}"
    text = f"{who} {what}; {waits}. There is no log of {_them(len(news))} here."
    quotes = quotes_of(beat.where for beat in list(news.values())[:4])
    finding = case.finding(cause, "proven" if nodes else "suspect", text, (), quotes, nodes=nodes)
    if is_known:
        finding.ranks, finding.communicator = ranks, name
    if len(news) == 1:
        [only] = news
        finding.host, finding.device = only.host, only.device
    yield finding


def silent(case: Case) -> Iterator[RankFinding]:
    """A launcher kills the rest once one rank fails, so the silent are named only if they are
    fewer than those that wait for them."""
    peers = [peer for peer in case.waits.peers(_unexplained(case)) if peer.is_quiet]
    if not peers:
        return
    nodes = [peer.id for peer in peers]
    victims = case.waits.victims(nodes)
    if len(peers) >= len(victims):
        text = (
            f"{plural(len(victims), 'rank')} timed out and {len(peers)} reported nothing, "
            "which is too many to name: the launcher probably killed them first."
        )
        finding = case.finding("undecided", "none", text, nodes=nodes)
        finding.next_step, finding.chain = AFTER_A_KILL, []
        yield finding
        return
    text = f"{titles(peers)} reported no wait; {case.who_waits(nodes, _them(len(peers)))}."
    if missing := _no_log_roots(case):
        name, ranks = _missing(case, missing)
        text += f" The culprit may instead be {ranks_in_words(ranks)} of {name}, with no log."
    elif len(peers) > 1:
        text += " The culprit is one of these."
    quotes = quotes_of_membership(peers, case.waited_in)
    if len(peers) == 1 and peers[0].process.failures:
        failure = peers[0].process.failures[0]
        text += f" It has an error of its own: {cause_of(failure).text}."
        quotes |= quotes_of_failure(failure)
    yield case.finding("silent", "suspect", text, peers, quotes)


def _unexplained(case: Case) -> set[int]:
    """All that is awaited by waiters that no proven finding accounts for."""
    starts = [peer.id for peer in case.job.waiters if peer not in case.explained]
    return reachable(case.waits.edges, starts)


def _no_log_roots(case: Case) -> list[int]:
    return [node for node in case.waits.no_logs if node in case.waits.awaited]


def _missing(case: Case, nodes: list[int]) -> tuple[str, list[int]]:
    """The communicator and ranks to fetch: those that waiters name, else the world's, else the
    fewest. A member with no log has no rank but that in its communicator."""
    no_logs = [case.waits.no_logs[node] for node in nodes]
    no_logs = [each for each in no_logs if each.is_named] or no_logs
    name = min(no_logs, key=lambda n: (n.communicator != case.job.world, len(n.ranks))).communicator
    return name, sorted(
        {rank for each in no_logs if each.communicator == name for rank in each.ranks}
    )


def no_log(case: Case) -> Iterator[RankFinding]:
    nodes = sorted(case.waits.no_logs.keys() & _unexplained(case))
    if not nodes:
        return
    name, ranks = _missing(case, nodes)
    nodes = [node for node in nodes if case.waits.no_logs[node].communicator == name]
    has = "has" if len(ranks) == 1 else "have"
    text = f"{ranks_in_words(ranks)} of {name} {has} no log here; "
    text += f"{case.who_waits(nodes, _them(len(ranks)))}."
    world = case.job.communicators.get(case.job.world or "")
    if world and world.name != name and world.missing:
        text += f" In the whole job, there is no log of {ranks_in_words(world.missing)}."
    elif any(not each.process.members.get(name) for each in case.job.peers) and not world:
        text += " It may be one of the other processes here: their run/ logs would say."
    finding = case.finding("no-log", "suspect", text, nodes=nodes, communicator=name)
    finding.ranks = ranks
    yield finding


def behind(case: Case) -> Iterator[RankFinding]:
    """Those at the lowest index hold up the rest, if they wait for nobody outside."""
    by_counter: dict[object, list[Peer]] = {}
    for peer in case.job.waiters:
        wait = peer.wait
        if (
            wait
            and wait.operator.index is not None
            and peer not in case.explained
            and wait.operator.counter in ("collective", "aiv")
        ):
            by_counter.setdefault((wait.communicator, wait.operator.counter), []).append(peer)
    uneven = [peers for peers in by_counter.values() if len(set(map(_index, peers))) > 1]
    for peers in uneven[:16]:
        lowest = min(map(_index, peers))
        last = [peer for peer in peers if _index(peer) == lowest]
        nodes = [peer.id for peer in last]
        if not set(case.waits.peers(reachable(case.waits.edges, nodes))) <= set(peers):
            continue
        ahead = next(peer for peer in peers if _index(peer) > lowest)
        assert last[0].wait and ahead.wait
        text = (
            f"{titles(last)} {'is' if len(last) == 1 else 'are'} still stuck in {last[0].wait}; "
            f"{plural(len(peers) - len(last), 'other')} went on to {ahead.wait.text}."
        )
        yield case.finding("behind", "suspect", text, last, quotes_of_wait(last[0]))


def _index(peer: Peer) -> int:
    return peer.wait.operator.index or 0 if peer.wait else 0


def undecided(case: Case) -> RankFinding:
    waiters = case.job.waiters
    wait = waiters[0].wait
    assert wait
    places = {str(peer.wait) for peer in waiters}
    communicator = case.job.communicators.get(wait.communicator or "")
    if len(places) == 1 and communicator and communicator.size == len(waiters):
        everyone = "both" if len(waiters) == 2 else f"all {len(waiters)}"
        text = f"{everyone} ranks wait in {wait} and agree on it, so no culprit shows."
    else:
        where = f"in {wait}" if len(places) == 1 else f"in {len(places)} different operators"
        text = (
            f"{plural(len(waiters), 'rank')} timed out {where}, and the logs do not say for whom."
        )
        if any(not any(m.entered for m in peer.process.members.values()) for peer in waiters):
            text += " The run/ logs of all ranks, which list the members, would help."
    local = [p for p in waiters if p.wait and p.wait.failure.remote_rank == "local"]
    local = [peer for peer in local if peer.wait and not peer.wait.operator.peers]
    if local and len(local) < len(waiters):
        text += f" A lead: {titles(local)} waited only for another stream of the same process."
    quotes = quotes_of_wait(waiters[0])
    return case.finding("undecided", "none", text, (), quotes, communicator=wait.communicator)
