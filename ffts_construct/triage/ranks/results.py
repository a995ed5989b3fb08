"""What `ranks` gives."""

from dataclasses import dataclass, field
from typing import Literal

import msgspec

from ffts_construct.errors import FftsError
from ffts_construct.task.coverage import Coverage
from ffts_construct.task.display import Displayed
from ffts_construct.task.failure import Failure

RankCause = Literal[
    "failed-first",
    "mismatch",
    "deadlock",
    "late",
    "link",
    "exited",
    "never-entered",
    "silent",
    "no-log",
    "behind",
    "undecided",
]
Certainty = Literal["proven", "suspect", "none"]
State = Literal["failed", "waiting", "left", "silent"]


class Rank(msgspec.Struct, kw_only=True, eq=False):
    """One process on one device. None is what the logs do not say."""

    name: str
    """Such as `rank 9`, or the best that the logs allow."""
    number: int | None = None
    """Its world rank; in a job with no world but one communicator, its rank in that."""
    host: str | None = None
    device: int | None = None
    pid: int | None = None
    state: State = "silent"
    doing: str = ""
    """The state in words, without the communicator."""
    communicator: str | None = None
    """The communicator that it waits in."""
    job: int = 0
    """Which of the input's jobs or restarts it is of, from 0 for the latest."""
    failures: list[Failure] = []


class WaitStep(msgspec.Struct):
    """One wait of a chain or a cycle."""

    waiter: str
    operator: str
    """Such as `AllReduce number 41 of group_name_3`."""
    awaited: str


class RankFinding(msgspec.Struct, kw_only=True):
    cause: RankCause
    certainty: Certainty
    """`proven` says that the logs show the fact, not that a rank's hardware or code is bad."""
    ranks: list[int] = []
    """Those to look at: world ranks where the logs give them, else ranks of `communicator`."""
    communicator: str | None = None
    message: str = ""
    evidence: list[str] = []
    host: str | None = None
    device: int | None = None
    pid: int | None = None
    """These three are given where the finding is about one process."""
    chain: list[WaitStep] = []
    next_step: str = ""
    job: int = 0
    suspects: list[Rank] = []
    """The ranks to look at that have a log."""
    quotes: dict[str, str] = {}
    """The text of each line of evidence."""


@dataclass
class JobVerdict(Displayed):
    findings: list[RankFinding] = field(default_factory=list)
    """The verdict first. Logs with no failure give none."""
    ranks: list[Rank] = field(default_factory=list)
    missing: list[int] = field(default_factory=list)
    """The ranks, numbered as in `ranks`, that have no log."""
    notes: list[str] = field(default_factory=list)
    """How many members' logs were read, and what else bears on the verdict."""
    warnings: list[str] = field(default_factory=list)
    coverage: Coverage = field(default_factory=Coverage)
    unread: list[FftsError] = field(default_factory=list)
    """Why each file that was named could not be read at all."""
