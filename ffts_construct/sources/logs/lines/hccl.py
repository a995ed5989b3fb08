"""The lines of HCCL and torch_npu: reports of failures, and who is a member of what."""

from ffts_construct.sources.logs import events as e
from ffts_construct.sources.logs.lines.keys import (
    Key,
    bracketed,
    flag,
    host,
    key,
    name,
    node,
    number_in,
    numbers,
    text_in,
)
from ffts_construct.sources.logs.lines.row import Row

_HEAD = "[TaskExecStage][Timeout][HOST]Task run failed, "
_BASE = "streamID:[4], taskID[65541], taskType[Notify Wait], tag[AllReduce_g0]"
_GROUP = "group:[g0], user define information[], rankSize[4], rankId[1]"
_FROM_AICPU = r"\[taskexception\]"
_FAILED = "run failed"

_STATUSES = {
    "lost": "lost",
    "stuck": "stuck",
    "cqe": "cqe",
    "inconsistent": "inconsistent",
    "opretry": "retry",
}


def _status(text: str) -> str | None:
    return next((status for word, status in _STATUSES.items() if word in text.lower()), None)


def _sentence(start: str) -> Key:
    return text_in(rf"({start}.{{0,600}}?)(?=\[func| possible cause| solution|$)")


_REPORT = {
    "hccl_stream": key("stream_id"),
    "stage": Key(r"\[taskexecstage\] ?\[(\w+)\]", str.lower),
    "mode": Key(r"\[(host|host_ts|aicpu|aiv)\] ?task run", str.lower),
    "task_name": bracketed("task_type"),
    "ffts_plus": flag(r"ffts\+ run failed"),
    "notify_word": key("notify_id"),
    "peer": number_in(r"(?:peerrankid ?\[|rankid ?\[\d+ )#"),
    "rank": key("rank_id"),
    "launched": bracketed("time_stamp"),
}
_NO_COPY = {"copy_source": None, "copy_destination": None, "copy_length": None}
_AIV_PARA = _NO_COPY | {"part": "para", "mode": "aiv", "rank_count": None}
_CONSOLE_TIMEOUT = _REPORT | {"stage": "timeout"}
_AICPU_STREAM = {
    "has_failed": flag(r"\[aicpu\] ?base"),
    "task_name": key("type", r"([a-z_ ]{1,30})", str.strip),
    "rank": key("local_rank"),
}
_AICPU_OPERATOR = {
    "tag": name("tag"),
    "communicator": name("group"),
    "index": key("op_exec_idx|op_index"),
}
_BEAT = {
    "status": bracketed("status", _status),
    "subject": Key(r"rank ?\[([^\]]{1,99})\] ?,? ?status", node),
    "reporter": Key(r"by (?:informer )?rank ?\[([^\]]{1,99})\]", node),
}
_LINK = {"engine": "link", "error": "RoCE retries ran out", "device": None}
_CQE = _LINK | {
    "message": _sentence("cqe err"),
    "near_end": Key(r"local(?:info ?\{|ip ?\[)([^}]{1,200}?)(?:\}|\] ?, ?remote)", node),
    "far_end": Key(r"(?:remoteip|, ip) ?:? ?[{\[]([^}]{1,200})", node),
}
_MISMATCH = {
    "engine": "mismatch",
    "error": "the ranks disagree",
    "local_value": bracketed("local"),
    "remote_value": bracketed("remote"),
}
_CONNECT = {"engine": "connect", "error": "connecting timed out", "device": None}
_CREATE_LINK = _CONNECT | {
    "error": "a link could not be made",
    "message": _sentence("transport init error"),
    "rank": key("local_userrank"),
    "remote_rank": key("remote_userrank", convert=str),
    "far_end": bracketed("remote_ip_addr", node),
}
_ENTERS = {"step": "enters", "root": bracketed("host_ip", host)}
_WHEREABOUTS = {"communicator": None, "rank": None, "rank_count": None}

# fmt: off
ROWS = [
    # The report of a task. Those from the AI CPU come first, as they share markers.
    Row("run failed of exception", e.AicpuCompletion, "Task {devId: 1 streamId: 169 sqId: 173 type: 2} run failed of exception, idx:[0], info:[streamId :169 taskId :26076 errorCode :261 errorType :32 sqeType :3]",
        {"status": key("error_code")}, needs="task_id"),
    Row("base information is", e.AicpuStream, "[TaskException][AICPU]base information is streamId:149, sqid:153, type:SDMA, localRank:1, remoteRank:2, taskId:26063, notifyId:0, length:64, addr1Low:0x5000.", _AICPU_STREAM, when=_FROM_AICPU),
    Row("opdata information is", e.AicpuOperator, "[TaskException]opData information is tag:AllReduce_g0ringExecutor_device, group:g0, opLaunchIdx:23, opExecIdx:21, count:256, dataType:11, opType:2.", _AICPU_OPERATOR, when=_FROM_AICPU),
    Row("base information is", e.Collective, f"{_HEAD}base information is {_BASE}, AlgType(level 0-1-2):[fullmesh-ring-NHR].", _REPORT, needs="task_id"),
    Row("op information is", e.Collective, "[TaskExceptionHandler][Callback]FFTS+ run failed, op information is streamID:[4], taskID[5], tag[AllReduce_g0].", _REPORT, needs="task_id", when=_FAILED),
    Row("context base information is", e.Collective, f"{_HEAD}context base information is taskType[Notify Wait].", _REPORT | {"part": "context", "names_context": True, "ffts_plus": True}),
    Row("para information is", e.Collective, "[TaskExecStage][Timeout][AIV]Task run failed, para information is cmdType:[2], size:[1024], numBlocks:[8], rankSize:[4], tag[AllReduce_g0].",
        _REPORT | _AIV_PARA | {"tag": None}, when="cmdtype"),
    Row("para information is", e.Collective, f"{_HEAD}para information is notify id:[0x0000000100000024], stage:[ffffffff], remote rank:[2], tag[AllReduce_g0].", _REPORT | {"part": "para"}, when=_FAILED),
    Row("grouprank information is", e.Collective, f"{_HEAD}groupRank information is {_GROUP}, peerRankId[3], tag[AllReduce_g0].", _REPORT | {"part": "group"}, needs="communicator"),
    Row("group information", e.Collective, f"]. group information: [{_GROUP}.]", _REPORT | {"part": "group"}, needs="rank", continues=True),
    Row("opdata information is", e.Collective, f"{_HEAD}opData information is timeStamp:[2026-03-02-10:01:40.100.000], deviceId[1], index[21], count[256], reduceType[sum], src[0x13000], dataType[float32].",
        _REPORT | _NO_COPY | {"part": "operator"}, when=_FAILED),
    Row("chips 1v1 sync flag", e.Collective, "rank 1 opIndex 21 chips 1v1 sync flag [ping] 0 0", {"part": "group", "mode": "aiv", "rank": number_in("rank # opindex")}),
    Row("not received the notify record", e.Collective, f"The Notify register has not received the Notify record from remote rank: [3]. base information: [{_BASE}.].", _CONSOLE_TIMEOUT),
    Row("notify register waits for execution", e.Collective, f"A timeout occurs when the Notify register waits for execution. Waiting peer rank: 3; task information: {_BASE}; communicator: g0.", _CONSOLE_TIMEOUT),
    Row("memory copy task exception occurred", e.Collective, f"SDMA memory copy task exception occurred. Remote rank: [3]. Base information: [streamID:[4], taskID[5], tag[AllReduce_g0]]. Task information: [src:[0x1000], dst:[0x2000], size:[0x40]]. Communicator information: [{_GROUP}].",
        _REPORT | {"stage": "runfailed", "task_name": "Memcpy"}),

    # Links and set-up.
    Row("cqe error status", e.Taskless, "[CQE ERROR]cqe error status[12], localInfo{server[192.0.2.1],deviceId[2],deviceIp[198.51.100.1]}, remoteIP{server[192.0.2.2],deviceId[5],deviceIp[198.51.100.2]}", _CQE),
    Row("cqe err status", e.Taskless, "[Heartbeat]cqe err status[12], time:[2023-03-02 10:00:00.1], ip:[198.51.100.2]", _CQE),
    Row("error cqe occurred during", e.Taskless, "An error CQE occurred during operator execution. Local information: server 192.0.2.1, device ID 2, device IP 198.51.100.1. Peer information: server 192.0.2.2, device ID 5, device IP 198.51.100.2.",
        _LINK | {"near_end": Key(r"local information ?:(.{1,200}?)peer", node), "far_end": Key(r"peer information ?:(.{1,200})", node)}),
    Row("check fail", e.Taskless, "[InitChannelStage][ParameterConflict]CMD information count check fail. local[256], remote[128]", _MISMATCH | {"message": _sentence(r"(?:cmd information )?\w+ check fail")}, needs="remote_value"),
    Row("inconsistent between ranks", e.Taskless, "The arguments for collective communication are inconsistent between ranks: tag [AllReduce_g0], parameter [count], local [256], remote [128]", _MISMATCH | {"message": _sentence("the arguments for")}),
    Row("check opinfo inconsistent", e.Taskless, "[Heartbeat]check opinfo inconsistent. identifier[g0] index[21], local(node[192.0.2.1/1] optype[AllReduce] count[256]); remote(node[192.0.2.1/2] optype[AllGather] count[256])",
        _MISMATCH | {"message": _sentence("check opinfo"), "far_end": Key(r"remote ?\(node ?\[([^\]]{1,99})", node),
                     "local_value": text_in(r"local ?\(node ?\[[^\]]*\]([^)]{1,200})"), "remote_value": text_in(r"remote ?\(node ?\[[^\]]*\]([^)]{1,200})")}),
    Row("socket establish timeout", e.Taskless, "[Wait][LinkEstablish]wait socket establish timeout, role[0] rank[1] timeout[120 s]", _CONNECT | {"message": _sentence("wait socket"), "rank": None}),
    Row("transport init error", e.Taskless, "Transport init error! createLink para:rank[1]-localUserrank[1]-localIpAddr[192.0.2.1/1], remoteRank[0]-remoteUserrank[9]-remoteIpAddr[192.0.2.2/1], tag[AllReduce_g0]", _CREATE_LINK),
    Row("getting socket times out", e.Taskless, "Getting socket times out. Reason: The remote rank did not answer.", _CONNECT | {"message": _sentence("getting socket"), "rank": None, "remote_rank": None, "timeout": None}),
    Row("fails to connect to dstrank", e.Taskless, "This node (server 192.0.2.1, device ID 1) detects that srcRank (server 192.0.2.1, device ID 1) fails to connect to dstRank (server 192.0.2.2, device ID 5).",
        _CONNECT | {"message": _sentence("this node"), "near_end": Key(r"srcrank ?\(([^)]{1,99})", node), "far_end": Key(r"dstrank ?\(([^)]{1,99})", node)}, continues=True),
    Row("| linkinfo", e.Taskless, "|  192.0.2.12(2)   |  16666  |   192.0.2.11(1)   |  0  |  client  | time out |   DISABLE  | LinkInfo",
        _CONNECT | {"far_end": Key(r"\| ?([\da-f.:]+\(\d+\))", node)}, when="time out|no connect"),
    Row("watchdog caught collective", e.Taskless, "[Rank 1] Watchdog caught collective operation timeout: WorkHCCL(SeqNum=21, OpType=ALLREDUCE, Timeout(ms)=600000) ran for 600100 milliseconds before timing out.",
        {"engine": "host", "error": "torch_npu's watchdog timed out", "message": _sentence("watchdog caught"), "timeout": Key(r"timeout\(ms\) ?= ?(\d{1,9})\d{3}", "{}s".format)}),

    # The heartbeat.
    Row("crimer rank", e.Heartbeat, "[HeartbeatAbnormal]local rank [192.0.2.1/0]: crimer rank [192.0.2.2%eth0/1] status[LOST] by informer rank [192.0.2.2/0]", _BEAT, needs="status"),
    Row("by rank", e.Heartbeat, "[HCCL_TRACE]rank [192.0.2.1/0]: rank [192.0.2.2/1] status[STUCK] by rank [192.0.2.2/1]", _BEAT, needs="status"),
    Row("currently executed operators", e.Heartbeat, "[HCCL_TRACE]rank:192.0.2.2/1, count of currently executed operators:40", {"status": "stuck", "subject": name("rank", node)}),
    Row("cluster exception location", e.Heartbeat, "Cluster Exception Location[IP/ID]:[192.0.2.1/2], Arrival Time:[Mon Mar  2 10:21:40 2026], Discoverer:[192.0.2.1/3], ExceptionType:[Heartbeat Lost Occurred], Possible Reason:1. Process has exited",
        {"status": bracketed("exception_type", _status), "subject": Key(r"\[ip/id\] ?: ?\[([^\]]{1,99})", node), "reporter": bracketed("discoverer", node)}, needs="status", continues=True),
    Row("heartbeat lost occurred", e.Heartbeat, "serverId[192.0.2.1], deviceId[2], Heartbeat Lost Occurred, Possible Reason: 1. Process has exited",
        {"status": "lost", "subject": Key(r"(serverid ?\[[^\]]{1,99}\] ?, ?deviceid ?\[\d+\])", node)}, needs="subject"),

    # Who is who.
    Row("hcclcomminitinfo", e.Membership, "hcclCommInitInfo:commId[hccl-4712-0-1772445602-hccl_world_group], rank[2], totalRanks[8], serverId[192.0.2.1%eth0], deviceType[2],logicDevId[2], identifier[g0]", {"step": "joined"}, needs="rank"),
    Row("entry-hcclcomminitrootinfo", e.Membership, "Entry-HcclCommInitRootInfoConfigInner:ranks[8], rank[2], rootinfo: host ip[192.0.2.1] port[60000] nicDeploy[1] identifier[g0], deviceLogicId[2]", _ENTERS, needs="rank"),
    Row("setupagent", e.Membership, "[HCCL_TRACE][Flat]SetupAgent rankNum[8], rank[2], rootInfo identifier[x], server[192.0.2.1%eth0], serverPort[60000]deviceType[2], logicDevId[2], phydevId[6], deviceIp[198.51.100.1]", _WHEREABOUTS, needs="host"),
    Row("[communicator key info]", e.Membership, "[Communicator Key Info]identifier[g0] rankSize[8] serverNum[1] moduleNum[1]", needs="communicator"),
    Row("[localrank key info]", e.Membership, "[LocalRank Key Info]userRank[2] hostIp[192.0.2.1] devicePhyId[6] server[192.0.2.1] deviceIp[0.0.0.0] superPodId[]", needs="rank"),
    Row("sub commm identifier", e.Membership, "HcclCreateSubCommConfig success, sub commm identifier[g1], rankNum[2], rank[0], server[192.0.2.1], device[2].", needs="rank", when="success"),
    Row("hcom init by", e.Membership, "[HCCL_TRACE]hcom init by file success,take time [77]us, rankTablePath[t.json], rankNum[8], rank[2],server[192.0.2.1], device[2]",
        {"step": "joined", "communicator": "hccl_world_group"}, needs="rank"),
    Row("entry-hcomcreategroup", e.Membership, "Entry-HcomCreateGroup:group[g1], rankNum[2], rankIds[2,6]", {"world_ranks": bracketed("rank_ids", numbers)}, needs="world_ranks"),
    Row("comm destroy complete", e.Leaving, "Entry-HcclCommDestroy op_base comm destroy complete, take time [77]us, group[g0], deviceLogicId[2]."),
    Row("hccl_exec_timeout set by", e.Setting, "[HCCL_ENV] HCCL_EXEC_TIMEOUT set by environment to [600.00]s", {"timeout": text_in(r"to ?\[([\d.]{1,16})\]")}),
    Row("exectimeout is set to", e.Setting, "ExecTimeOut is set to timeOut[600]"),
    Row("rankid", e.Setting, "[ERROR] 2026-03-02-10:00:00 (PID:4712, Device:2, RankID:10) ERR00100 PTA call acl api failed", {"world_rank": key("rankid"), "timeout": None}, when=r"\(pid ?:"),
]
# fmt: on
