"""What the rules look at, and the parts that their findings share."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from ffts_construct.sources.logs.events import Heartbeat, Where
from ffts_construct.task.failure import Endpoint, Failure
from ffts_construct.task.phrasing import plural, spans
from ffts_construct.triage.ranks.advice import NEXT_STEPS
from ffts_construct.triage.ranks.clocks import MARGIN, Clocks
from ffts_construct.triage.ranks.job import Job, Peer
from ffts_construct.triage.ranks.results import Certainty, RankCause, RankFinding, WaitStep
from ffts_construct.triage.ranks.waits import Waits

Quotes = dict[str, str]

_MOST_NAMED = 4
_LOST_AFTER = 31  # seconds; a copy fails as its peer exits, and the heartbeat tells only later


class Case:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.waits = Waits(job)
        self.clocks = Clocks(job)
        self.explained: set[Peer] = set()
        """The waiters that a proven finding accounts for."""

    @cached_property
    def first_timeouts(self) -> dict[str, float]:
        """On each clock. What happens after it may be the launcher's doing."""
        firsts: dict[str, float] = {}
        for peer in self.job.peers:
            is_effect = peer.fault and (peer.fault[1].name == "peer" or peer.fault[0].operator)
            failure = peer.wait.failure if peer.wait else peer.fault[0] if peer.fault else None
            time = self.clocks.time(peer, failure.time if failure else None)
            if time is not None and (peer.wait or is_effect):
                time += _LOST_AFTER if is_effect else 0
                clock = self.clocks.clock(peer)
                firsts[clock] = min(time, firsts.get(clock, time))
        return firsts

    def is_before_timeouts(self, peer: Peer, time: str | None, slack: float = 0) -> bool | None:
        """None if the clocks cannot tell."""
        first, then = self.first_timeouts.get(self.clocks.clock(peer)), self.clocks.time(peer, time)
        return None if first is None or then is None else then < first + slack

    @cached_property
    def heartbeats(self) -> dict[Endpoint, tuple[Heartbeat, float]]:
        """For each device that is lost or stuck, the first news from before the timeouts, and its
        time. A rank that timed out and exited is lost to the rest, which says nothing."""
        news: dict[Endpoint, tuple[Heartbeat, float]] = {}
        for peer in self.job.peers:
            for beat in peer.process.heartbeats:
                if beat.subject is None or beat.status not in ("lost", "stuck"):
                    continue
                time = beat.arrived or beat.where.time
                is_early = self.is_before_timeouts(peer, time)
                if is_early is None:
                    is_early = beat.status == "stuck" or not peer.is_quiet
                if is_early or (beat.arrived is None and beat.wording.startswith("heartbeat lost")):
                    at = self.clocks.time(peer, time) or 0
                    if beat.subject not in news or at < news[beat.subject][1]:
                        news[beat.subject] = (beat, at)
        return self._telling(news)

    def _telling(
        self, news: dict[Endpoint, tuple[Heartbeat, float]]
    ) -> dict[Endpoint, tuple[Heartbeat, float]]:
        """If the waiters are stuck too, as in a fused kernel, that others are says nothing. Of the
        lost, those that went first are the cause."""
        waiting = {node for node in news if (peer := self.job.at(node)) and peer.wait}
        stuck_waiters = sum(news[node][0].status == "stuck" for node in waiting)
        lost = [
            at for node, (beat, at) in news.items() if beat.status == "lost" and node not in waiting
        ]
        return {
            node: (beat, at)
            for node, (beat, at) in news.items()
            if node not in waiting
            and (
                at <= min(lost) + MARGIN
                if beat.status == "lost"
                else 2 * stuck_waiters < max(len(self.job.waiters), 1)
            )
        }

    @cached_property
    def news_of(self) -> dict[Peer, Heartbeat]:
        found = ((self.job.at(node), beat) for node, (beat, _) in self.heartbeats.items())
        return {peer: beat for peer, beat in found if peer}

    def leaving(self, peer: Peer) -> Where | None:
        """Where a quiet process left a communicator that others wait in, before they gave up."""
        for name, member in peer.process.members.items():
            if (
                member.left
                and name in self.waited_in
                and self.is_before_timeouts(peer, member.left.time) is not False
            ):
                return member.left
        return None

    @cached_property
    def departed(self) -> dict[Peer, None]:
        """Those that crashed by themselves, were lost, or left while others still ran."""
        crashed = [p for p in self.job.peers if p.fault and p.fault[1].name != "peer"]
        crashed = [peer for peer in crashed if peer.fault and peer.fault[0].kind != "copy"]
        lost = [p for p, beat in self.news_of.items() if beat.status == "lost" and p.is_quiet]
        left = [peer for peer in self.job.peers if peer.is_quiet and self.leaving(peer)]
        return dict.fromkeys([*crashed, *lost, *left])

    @cached_property
    def waited_in(self) -> set[str | None]:
        """The communicators in which a rank timed out, or a copy failed."""
        copies = {peer.fault[0].communicator for peer in self.job.peers if peer.fault} - {None}
        return copies | {peer.wait.communicator for peer in self.job.waiters if peer.wait}

    def finding(
        self,
        cause: RankCause,
        certainty: Certainty,
        message: str,
        suspects: Sequence[Peer] = (),
        quotes: Quotes | None = None,
        *,
        nodes: Collection[int] | None = None,
        communicator: str | None = None,
    ) -> RankFinding:
        """`nodes` are what the victims wait for, if that is not the suspects."""
        nodes = [peer.id for peer in suspects] if nodes is None else nodes
        direct = self.waits.direct(nodes)
        waits = [peer.wait for peer in (*direct, *suspects) if peer.wait]
        usual = Counter(wait.communicator for wait in waits).most_common(1)
        communicator = communicator or (usual[0][0] if usual else self.job.numbering)
        quotes = dict(quotes or {})
        witnesses = [p for p in direct if p.wait and p.wait.communicator == communicator] or direct
        if witnesses:
            quotes |= quotes_of_wait(witnesses[0])
        if certainty == "proven":
            self.explained.update(self.waits.victims(nodes))
        finding = RankFinding(
            cause=cause,
            certainty=certainty,
            message=message[0].upper() + message[1:],
            evidence=list(quotes),
            quotes=quotes,
            chain=self._chain(nodes),
            next_step=NEXT_STEPS[cause],
            suspects=[peer.rank for peer in suspects],
        )
        finding.ranks, finding.communicator = self._ranks(suspects, communicator)
        if len(suspects) == 1:
            only = suspects[0].rank
            finding.host, finding.device, finding.pid = only.host, only.device, only.pid
        return finding

    def _ranks(
        self, peers: Sequence[Peer], communicator: str | None
    ) -> tuple[list[int], str | None]:
        numbers = [peer.rank.number for peer in peers]
        if None in numbers:
            names = (communicator, *(name for peer in peers[:1] for name in peer.process.members))
            for name in names:
                numbers = [self.job.rank_in(peer, name) for peer in peers]
                if None not in numbers:
                    communicator = name
                    break
        return sorted({number for number in numbers if number is not None}), communicator

    def _chain(self, nodes: Collection[int]) -> list[WaitStep]:
        steps = self.steps(self.waits.longest_chain(nodes)) if nodes else []
        crosses = len({step.operator.rpartition(" of ")[2] for step in steps}) > 1
        return steps if crosses else []

    def steps(self, nodes: Sequence[int]) -> list[WaitStep]:
        peers = self.job.peers
        return [
            WaitStep(peers[a].rank.name, str(peers[a].wait or "a copy"), self._name(b))
            for a, b in pairwise(nodes)
        ]

    def _name(self, node: int) -> str:
        if node < len(self.job.peers):
            return self.job.peers[node].rank.name
        no_log = self.waits.no_logs[node]
        return f"{ranks_in_words(no_log.ranks)} of {no_log.communicator}"

    def who_waits(self, nodes: Collection[int], them: str = "it") -> str:
        """Such as `the other 15 of group_name_3 wait for it in AllReduce number 41`."""
        direct = [peer for peer in self.waits.direct(nodes) if peer.wait]
        if not direct:
            return f"no rank is seen to wait for {them}"
        [(place, _)] = Counter(str(peer.wait) for peer in direct).most_common(1)
        there = [peer for peer in direct if str(peer.wait) == place]
        wait = there[0].wait
        assert wait
        communicator = self.job.communicators.get(wait.communicator or "")
        if len(there) == 1:
            text = f"{there[0].rank.name} waits for {them} in {wait}"
            text = text.replace(f" of {wait.communicator} waits", " waits")
        elif communicator and len(there) + len(nodes) == communicator.size:
            text = f"the other {len(there)} of {communicator.name} wait for {them} in {wait.text}"
        else:
            text = f"{len(there)} ranks wait for {them} in {wait}"
        others = len(self.waits.victims(nodes)) - len(there)
        if others <= 0:
            return text
        return f"{text}, and {plural(others, 'more rank waits', 'more ranks wait')} elsewhere"


def ranks_in_words(ranks: Sequence[int]) -> str:
    return f"rank {ranks[0]}" if len(ranks) == 1 else f"ranks {spans(ranks)}"


def titles(peers: Sequence[Peer]) -> str:
    """One with its host, device and pid; several by their ranks."""
    if len(peers) == 1:
        return peers[0].title
    numbers = [peer.rank.number for peer in peers if peer.rank.number is not None]
    if len(numbers) == len(peers):
        hosts = {peer.process.host for peer in peers}
        on = f" (all on {peers[0].process.host})" if len(hosts) == 1 and None not in hosts else ""
        return ranks_in_words(sorted(numbers)) + on
    more = f" and {len(peers) - _MOST_NAMED} more" if len(peers) > _MOST_NAMED else ""
    return ", ".join(peer.title for peer in peers[:_MOST_NAMED]) + more


def quotes_of(wheres: Iterable[Where | None]) -> Quotes:
    return {str(where): where.text for where in wheres if where}


def quotes_of_failure(failure: Failure) -> Quotes:
    return dict(list(failure.quotes.items())[:6])


def quotes_of_wait(peer: Peer) -> Quotes:
    return quotes_of_failure(peer.wait.failure) if peer.wait else {}


def quotes_of_membership(peers: Sequence[Peer], names: Collection[str | None]) -> Quotes:
    """What shows that a quiet process exists, and belongs."""
    return quotes_of(
        next(
            (m.joined or m.entered for name, m in peer.process.members.items() if name in names),
            peer.process.first,
        )
        for peer in peers[:_MOST_NAMED]
    )
