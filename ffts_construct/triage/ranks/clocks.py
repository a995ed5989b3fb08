"""Puts the hosts of a job on one clock.

Initialising a communicator is a rendezvous, so a host's offset is how far its members' times of
joining lie from those of a host whose offset is known.
"""

from statistics import median

from ffts_construct.sources.logs.events import seconds
from ffts_construct.triage.ranks.job import Job, Peer

MARGIN = 60.0
"""Seconds allowed for a slow initialisation and for drift. A guess."""
MARGIN_ON_ONE_HOST = 10.0
"""An error is stamped when the host notices it, which can be late."""


class Clocks:
    def __init__(self, job: Job) -> None:
        self.host = {peer: name for name, peers in job.hosts.items() for peer in peers}
        self._offsets = dict.fromkeys(job.hosts, 0.0)
        self._clock = {name: name for name in job.hosts}  # the host that each is set by
        self._hosts_on = {name: [name] for name in job.hosts}
        largest_first = sorted(job.communicators.values(), key=lambda each: -len(each.members))
        for communicator in largest_first:
            joined: dict[str, list[float]] = {}
            for peer in communicator.members:
                member = peer.process.members.get(communicator.name)
                if member and member.joined and (time := seconds(member.joined.time)):
                    joined.setdefault(self.host[peer], []).append(time)
            self._align({host: median(times) for host, times in joined.items()})

    def _align(self, joined: dict[str, float]) -> None:
        if not joined:
            return
        reference = max(joined, key=lambda host: len(self._hosts_on[self._clock[host]]))
        clock, moment = self._clock[reference], joined[reference] - self._offsets[reference]
        for host, time in joined.items():
            if self._clock[host] != clock:
                shift = time - self._offsets[host] - moment
                for other in self._hosts_on.pop(self._clock[host]):
                    self._offsets[other] += shift
                    self._clock[other] = clock
                    self._hosts_on[clock].append(other)

    def clock(self, peer: Peer) -> str:
        """Times of processes with the same one compare."""
        return self._clock[self.host[peer]]

    def time(self, peer: Peer, time: str | None) -> float | None:
        value = seconds(time)
        return None if value is None else value - self._offsets[self.host[peer]]

    def margin(self, a: Peer, b: Peer) -> float:
        return MARGIN_ON_ONE_HOST if self.host[a] == self.host[b] else MARGIN
