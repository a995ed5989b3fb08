"""Simulates a job that hangs for one planted cause, and prints its logs. It shares no code with
the reader.

Each host's ranks form one communicator, the ranks on one device number another, and all the
world. Every rank calls these three in turn. A collective ends once all its members have called it.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

CAUSES = (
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
)
MODES = ("ffts", "stars", "aicpu", "aiv")
WORDINGS = ("2024", "2025", "current")
WORLD = "group_name_0"
TIMEOUT = 600
START = datetime(2026, 3, 2, 10)
HANG = 100  # seconds after the start
DEVICE = "The error from device(chipId:{}, dieId:0), serial number is 1, "
OLD_HEADS = {
    "ffts": "[TaskExceptionHandler][Callback]FFTS+ run failed, ",
    "stars": "[TaskExceptionHandler][Callback]Task run failed, ",
    "aicpu": "[TaskExceptionHandler][Callback][HOST]Task run failed, ",
    "aiv": "[TaskExceptionHandler][Callback]Task run failed, ",
}
STAGES = {"ffts": "HOST", "stars": "HOST_TS", "aicpu": "AICPU", "aiv": "AIV"}


@dataclass
class Job:
    cause: str
    culprit: int
    hosts: int = 2
    devices: int = 4
    mode: str = "ffts"
    wording: str = "current"
    step: int = 5
    """The call at which the culprit goes wrong. 2, 5, 8 and so on are the world's. Skipping its
    host's makes no deadlock, since the next collective can end without it."""
    clocks: dict = field(default_factory=dict)
    """By host, the seconds by which its clock is ahead."""
    killed: frozenset = frozenset()
    """The ranks that print no error."""
    lost: frozenset = frozenset()
    """The ranks whose logs are missing."""
    start: datetime = START

    @property
    def size(self):
        return self.hosts * self.devices

    def group(self, rank, step):
        """The name and members of the communicator of a rank's call."""
        host, device = divmod(rank, self.devices)
        return [
            (f"group_name_1{host}", range(host * self.devices, (host + 1) * self.devices)),
            (f"group_name_2{device}", range(device, self.size, self.devices)),
            (WORLD, range(self.size)),
        ][step % 3]

    def node(self, rank):
        host, device = divmod(rank, self.devices)
        return f"10.0.{host // 200}.{host % 200 + 1}", device

    def waits(self):
        """The call in which each rank is stuck. The culprit may be in none."""
        at = dict.fromkeys(range(self.size), self.step)
        if self.cause == "undecided":
            return at
        if self.cause == "behind":  # its part of the last collective never ended
            return at | {self.culprit: self.step - 3}
        stuck = set(self.group(self.culprit, self.step)[1])
        for step in (self.step + 1, self.step + 2):
            free = set(at) - stuck
            at |= dict.fromkeys(free, step)
            held = {self.group(rank, step)[0] for rank in stuck}
            stuck |= {rank for rank in free if self.group(rank, step)[0] in held}
        if self.cause == "deadlock":
            at[self.culprit] = self.step + 1
        elif self.cause not in ("mismatch", "late", "link"):
            del at[self.culprit]
        return at

    @property
    def far_end(self):
        members = self.group(self.culprit, self.step)[1]
        return members[(members.index(self.culprit) + 1) % len(members)]

    def write(self, directory):
        waits = self.waits()
        for rank in range(self.size):
            if rank not in self.lost and (self.cause, rank) != ("no-log", self.culprit):
                printer = Printer(self, rank)
                printer.all(waits.get(rank))
                printer.write(Path(directory))
        return Path(directory)


class Printer:
    def __init__(self, job, rank):
        self.job, self.rank = job, rank
        self.host, self.device = job.node(rank)
        self.pid = 4710 + self.device  # the hosts reuse them
        self.files = {}

    def time(self, seconds):
        ahead = self.job.clocks.get(self.rank // self.job.devices, 0)
        return f"{self.job.start + timedelta(seconds=seconds + ahead):%Y-%m-%d-%H:%M:%S}.100.000"

    def say(self, seconds, text, module="HCCL", level="ERROR"):
        path = f"{'debug' if level == 'ERROR' else 'run'}/plog/plog"
        head = (
            f"[{level}] {module}({self.pid},python3):{self.time(seconds)} [file.cc:1] [{self.pid}]"
        )
        self.files.setdefault(path, []).append(head + text)

    def write(self, directory):
        stamp = f"{self.job.start:%Y%m%d%H%M%S}100"
        for name, lines in self.files.items():
            path = directory / f"host{self.rank // self.job.devices}/{name}-{self.pid}_{stamp}.log"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("\n".join(lines) + "\n")

    def all(self, step):
        job, is_culprit = self.job, self.rank == self.job.culprit
        self.initialise()
        if job.cause in ("exited", "never-entered") and not is_culprit:
            self.heartbeat("LOST" if job.cause == "exited" else "STUCK")
        if job.cause == "link" and is_culprit:
            self.link_error()
        if job.cause == "failed-first" and is_culprit:
            self.crash()
            step = job.step  # and then it times out too
        if step is not None and self.rank not in job.killed:
            delay = 2 * TIMEOUT if job.cause == "late" and is_culprit else 0
            name = "AllGather" if job.cause == "mismatch" and is_culprit else "AllReduce"
            self.time_out(step, name, HANG + delay)

    def initialise(self):
        self.say(0, f"HCCL_EXEC_TIMEOUT set by environment to [{TIMEOUT}]s", level="INFO")
        for second, step in enumerate((2, 0, 1), 1):
            name, members = self.job.group(self.rank, step)
            rank = members.index(self.rank)
            for text in (
                f"Entry-HcclCommInitRootInfo:ranks[{len(members)}], rank[{rank}], rootinfo: host "
                f"ip[{self.job.node(members[0])[0]}] port[60000] nicDeploy[1] identifier[{name}], "
                f"deviceLogicId[{self.device}]",
                f"hcclCommInitInfo:commId[hccl-{self.pid}-0-1-hccl_world_group], rank[{rank}], "
                f"totalRanks[{len(members)}], serverId[{self.host}%eth0], deviceType[2],"
                f"logicDevId[{self.device}], identifier[{name}]",
            ):
                self.say(second, text, level="INFO")

    def heartbeat(self, status):
        own, subject = ("{}/{}".format(*self.job.node(r)) for r in (self.rank, self.job.culprit))
        by = own if status == "LOST" else subject
        text = f"[HCCL_TRACE]rank [{own}]: rank [{subject}] status[{status}] by rank [{by}]"
        if self.job.wording == "current":
            text = (
                f"[TaskExecStage][HeartbeatAbnormal]local rank [{own}]: crimer rank [{subject}] "
                f"status[{status}] by informer rank [{by}]"
            )
        self.say(HANG + (30 if status == "LOST" else 200), text, level="INFO")

    def link_error(self):
        near, far = (
            "server[{}],deviceId[{}],deviceIp[0.0.0.0]".format(*self.job.node(rank))
            for rank in (self.rank, self.job.far_end)
        )
        text = f"[CQE ERROR]cqe error status[12], time:[x], localInfo{{{near}}}, remoteIP{{{far}}}"
        self.say(HANG + 20, text)

    def core_lines(self, seconds, errcode, name):
        for text in (
            f"{DEVICE.format(self.device)}there is an aivec error exception, core id is 5, error "
            f"code = {errcode:#x}, dump info: pc start: 0x1000, current: 0x1400, vec error info: "
            "0, mte error info: 0x60000c0, para base: 0x5000.",
            f"The extend info: errcode:({errcode:#x}, 0, 0) errorStr: x. fixp_error0 info: 0, "
            "fixp_error1 info: 0, fsmId:0, tslot:0, thread:0, ctxid:0, blk:3, subErrType:4.",
            f"Aicore kernel execute failed, device_id={self.device}, stream_id=4, "
            f"report_stream_id=4, task_id={3 if errcode else 5}, flip_num=0, "
            f"fault kernel_name={name}, program id=3.",
        ):
            self.say(seconds, text, "RUNTIME")

    def crash(self):
        self.core_lines(HANG - 1, 0x800000, "GatherV2_3f9c_1")

    def time_out(self, step, operator, launched):
        job, now = self.job, launched + TIMEOUT
        group, members = job.group(self.rank, step)
        rank, index = members.index(self.rank), step // 3 + 1
        tag, peer = f"{operator}_{group}", (rank + 1) % len(members)
        self.runtime_lines(now)
        head = OLD_HEADS[job.mode]
        if job.wording == "current":
            head = f"[TaskExecStage][Timeout][{STAGES[job.mode]}]Task run failed, "
        if job.mode == "aicpu":
            tag += "ringAllReduceMeshExecutor_device"
            self.aicpu_lines(now, tag, group, (rank, peer), index)
        kind = {"ffts": "", "aiv": "taskType[Task AIV], "}.get(job.mode, "taskType[Notify Wait], ")
        parts = [f"base information is streamID:[4], taskID[5], {kind}tag[{tag}]."]
        if job.mode in ("stars", "aicpu"):
            parts.append(
                f"para information is notify id:[{rank << 32 | 0x24:#018x}], stage:[0], "
                f"remote rank:[{peer}]."
            )
        if job.wording != "2024" and (job.mode, job.wording) != ("aiv", "current"):
            parts.append(
                f"groupRank information is group:[{group}], user define information[], "
                f"rankSize[{len(members)}], rankId[{rank}]."
            )
        if job.wording != "2024" and (job.mode, job.wording) != ("aicpu", "2025"):
            parts.append(
                f"opData information is timeStamp:[{self.time(launched)}], deviceId[{self.device}]"
                f", index[{index}], count[256], src[0x1000], dst[0x2000], dataType[float32]."
            )
        for part in parts:
            self.say(now, head + part)

    def runtime_lines(self, now):
        during = "timeout occurred during task execution, stream_id:4, sq_id:4, task_id:5"
        device = DEVICE.format(self.device)
        if self.job.mode == "aiv":
            self.core_lines(now, 0, "aiv_all_reduce_float")
        elif self.job.mode == "ffts":
            limit = f"timeout={TIMEOUT}s" if self.job.wording == "current" else f"timeout:{TIMEOUT}"
            text = f"{device}hccl fftsplus task {during}, stuck notify num:1, {limit}."
            self.say(now, text, "RUNTIME")
            self.say(
                now, "The 0 stuck notify wait context info:(context_id=2, notify_id=9).", "RUNTIME"
            )
        else:
            self.say(
                now, f"{device}notify wait {during}, notify_id=9, timeout={TIMEOUT}s.", "RUNTIME"
            )

    def aicpu_lines(self, now, tag, group, ranks, index):
        counts = f"opLaunchIdx:{index + 2}, opExecIdx:{index}"
        counts = counts if self.job.wording == "current" else f"opIndex:{index}"
        head = f"[ERROR] CCECPU(99,aicpu_scheduler):{self.time(now)} [file.cc:1][101]"
        self.files[f"debug/device-{self.device}/device"] = [
            f"{head}[TaskException]base information is streamId:9, sqid:9, head:1, tail:2, "
            f"type:NOTIFY WAIT, localRank:{ranks[0]}, remoteRank:{ranks[1]}, taskId:7, notifyId:9.",
            f"{head}[TaskException]opData information is tag:{tag}, group:{group}, {counts}, "
            "count:256, dataType:4, opType:2, rootId:0.",
        ]
