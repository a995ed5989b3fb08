"""The lines in which the runtime and the firmware report a failure."""

from ffts_construct.sources.logs import events as e
from ffts_construct.sources.logs.lines.keys import (
    NUMBER,
    Key,
    flag,
    integer,
    key,
    name,
    number_in,
    numbers,
    text_in,
    unless,
)
from ffts_construct.sources.logs.lines.row import Row

_DEV = "The error from device(chipId:1, dieId:0), serial number is 3, "
_IDS = "device_id=1, stream_id=4, task_id=5"
_CONTEXT = "dev_id=1, stream_id=4, task_id=5, context_id=7"
_DURING = "during task execution, stream_id:4, sq_id:9, task_id:5"

_IS_FFTS_PLUS = flag("fftsplus (?:ai|sdma|dsa)")
_OF_CONTEXT = {
    "ffts_plus": True,
    "record_type": key("err_type"),
    "error": text_in(r"(?:err_type|rtcode) ?= ?\w+ ?,? ?\[([^\]]{1,80})\]"),
}
_CORE = {
    "engine": "core",
    "error": text_in(r"((?:fftsplus )?(?:aicore|aivec(?:tor)?) error)"),
    "ffts_plus": _IS_FFTS_PLUS,
    "device": number_in(r"device ?\(#\)"),
    "error_code": key("error_code"),
    "reason": text_in(r"error string ?= ?(.{1,400}?),?(?= dump info|$)"),
}
_CORE_DETAILS = {
    "engine": "core",
    "errcode": Key(r"errcode ?: ?\(([^)]{1,80})\)", numbers),
    "reason": text_in(r"errorstr ?: ?(.{1,500}?),?(?= fixp_error| \w+ ?: ?\d|\[func|$)"),
    "context_id": key("ctxid"),
    "thread_id": key("thread"),
    "block": key("blk"),
    "sub_error": key("sub_err_type"),
}
_KERNEL = {
    "engine": "core",
    "error": "kernel execution failed",
    "function": name("func_name"),
    "follows_arguments": flag("dfx_info"),
}
_AICPU = {"engine": "aicpu", "error": "AI CPU kernel failed", "task_code": None}
_COPY = {"engine": "copy", "error": "copy failed"}
_NOTIFY = {"engine": "notify", "error": "notify wait failed"}
_MODEL = {"engine": "model", "error": "model execution failed"}
_CODE = {"aicpu_code": key("aicpu_error_code|ai_cpu_error_code"), "task_code": key("ret_code")}
_DEVICE = {"engine": "device", "message": text_in(r"((?:hbm multi|ras event|device ?\[).{1,400}?)(?=\[func|$)")}  # fmt: skip


def _of_engine(engine: str, prefix: str) -> dict[str, object]:
    """An FFTS+ context's engine spells `Cxt` so."""
    return {
        "engine": None if engine == "aicpu" else engine,
        "ffts_plus": True,
        "context_id": key(f"{prefix}cxtid|{prefix}ctxid"),
        "thread_id": key(f"{prefix}threadid"),
    }


def _status_in_word(text: str) -> int:
    return (integer(text) or 0) >> 17 & 0x1F


# fmt: off
ROWS = [
    Row("task run failed", e.Completion, f"Task run failed, {_IDS}, sqe_type=0(ffts), errType=0x1(task exception), sqSwStatus=0",
        {"error_type": key("err_type"), "status": key("sq_sw_status")}, when=r"task run failed ?, ?\w+ ?=", closing="sqe_type"),
    Row("proc_stars_acc_exception", e.Completion, "proc_stars_acc_exception_inner: rtsq_id=2, sq_head=0, stream_id=4, task_id=5, sqe_type=0, error_type=1, pid=4711, vf_id=0",
        {"owner_pid": key("pid"), "die": None}, needs="task_id"),

    # Cores.
    Row("add error register", e.CoreOwner, "add error register: core_id=3, stream_id=4, task_id=5", {"engine": "core"}, needs="task_id"),
    Row("core id", e.CoreFault, f"{_DEV}there is an exception of fftsplus aivector error, core id is 3, error code = 0x800000, dump info: pc start: 0x1200, current: 0x1234, vec error info: 0, mte error info: 0x60000a8, para base: 0x5000.",
        _CORE, when=r"aicore error|aivec(tor)? error|pc start", closing="arguments_address"),
    Row("the extend info", e.CoreFault, "The extend info: errcode:(0x800000, 0, 0x4) errorStr: Out of range. fixp_error0 info: 0x6a, fixp_error1 info: 0xb9, fsmId:0, tslot:2, thread:1, ctxid:7, blk:3, sublk:0, subErrType:4.",
        _CORE_DETAILS, needs="errcode", closing="sub_error", continues=True),
    Row("mte errorcode", e.RecordOwner, "devId=1, streamId=4, taskId=5, MTE errorCode=546.", {"engine": "core"}, needs="task_id"),
    Row("aicore kernel execute failed", e.KernelFailed, f"Aicore kernel execute failed, {_IDS}, report_stream_id=2, flip_num=0, fault kernel_name=Add_55, func_name=te_add__kernel0.", _KERNEL, closing="kernel_name"),
    Row("core kernel execution failed", e.TaskCode, "Vector Core kernel execution failed, retCode=0x31.", _CODE, needs="task_code"),
    Row("core kernel execution failed", e.KernelFailed, f"[DFX_INFO]AI Core kernel execution failed, {_IDS}, flip_num=0, fault kernel_name=Add_12, fault kernel info ext=none, program id=3.", _KERNEL, closing="kernel_name"),
    Row("falut_task_id", e.KernelTimeout, f"{_DEV}aicore task timeout dfx, falut_stream_id=4, falut_task_id=5, falut_slot_id=1, timeout and own_bitmap=0",
        {"engine": "core", "error": "kernel timeout"}),
    Row("show slot info", e.Slot, f"aicore task timeout dfx, show slot info, slot_id=1, {_IDS}, blockd_dim=24, aic_own_bitmap=0xf, aiv_own_bitmap0=0x3, aiv_own_bitmap1=0x1, kernel_name=Add_12, pc_start=0x1200.",
        {"cube_mask": key("aic_own_bitmap"), "vector_mask_low": key("aiv_own_bitmap0"), "vector_mask_high": key("aiv_own_bitmap1")}),
    Row("show core info", e.SlotCore, "aicore task timeout dfx, show core info, core_id=3, core_type=0, sub_error=1, current_pc=0x1234, slot_id=1."),

    # Task codes.
    Row("happen error", e.TaskCode, "Kernel task happen error, retCode=0x25, [aicore timeout].", _CODE, when="retcode|error code"),
    Row("kernel task execution failed", e.TaskCode, "AI Core kernel task execution failed, retCode=0x26.", _CODE, needs="task_code"),
    Row("occurred in the kernel task", e.TaskCode, "An error occurred in the kernel task, and error message was received from AI CPU, AI CPU error code=0x5210, [inner error].", _CODE, when="retcode|error code"),
    Row("mem async copy", e.TaskCode, "mem async copy error, mte_err=0, retCode=0x20b, [memcpy exception].", _CODE, needs="task_code"),
    Row("fftsplus report error", e.TaskCode, "fftsplus report error, retCode=0x111, [fftsplus task timeout].", _CODE, needs="task_code"),
    Row("model execute error", e.TaskCode, "model execute error, retCode=0x91, [the model stream execute failed].", _CODE, needs="task_code"),
    Row("stream synchronize failed", e.SyncFailed, "Stream Synchronize failed, stream_id=4, retCode=0x31, [vector core exception].", {"task_code": key("ret_code")}, needs="task_code"),

    # FFTS+ tasks.
    Row("fftsplus task execute failed", e.ContextFailed, f"fftsplus task execute failed, {_CONTEXT}, thread_id=2, err_type=12[fftsplus aivector error], pc start=0x1200. fault kernel_name=Add_12, blockDim=20.", _OF_CONTEXT, closing="thread_id"),
    Row("fftsplus task execution failed", e.ContextFailed, f"FftsPlus task execution failed, {_CONTEXT}, thread_id=0, err_type=13[hccl fftsplus timeout], error_code=273.", _OF_CONTEXT, closing="thread_id"),
    Row("fftsplus context copy failed", e.ContextFailed, f"FftsPlus context copy failed, {_CONTEXT}, thread_id=0, err_type=4[fftsplus sdma error], retCode=0x1.", _OF_CONTEXT | {"task_code": None}, closing="thread_id"),
    Row("fftsplus task report failed", e.ContextFailed, f"fftsplus task report failed, {_CONTEXT}, maxctx_num:3, thread_Id=0, err_type=5[fftsplus aicpu error]", _OF_CONTEXT, closing="thread_id"),
    Row("fftsplustask report failed", e.ContextFailed, f"FftsPlusTask report failed, {_CONTEXT}, maxctx_num:3, thread_Id=0, err_type=11[fftsplus aicore error]", _OF_CONTEXT, closing="thread_id"),
    Row("expandtype", e.ContextFailed, "fftsplus streamId=4, taskId=65541, context_id=65535, expandType=1, rtCode=0x715006b,[fftsplus task timeout], psStart=0x0, kernel_name=not found kernel name, binSize=0.", _OF_CONTEXT, needs="task_id"),
    Row("fftsplustask errorcode", e.ContextFailed, "FftsPlusTask errorCode=273, logicCq:err=4, errCode=0, stream_id=4, task_id=5", {"ffts_plus": True}, needs="task_id"),
    Row("fftsplus task timeout occurred", e.Hang, f"{_DEV}hccl fftsplus task timeout occurred {_DURING}, stuck notify num:2, timeout=30min(default).",
        {"engine": "notify", "error": "hccl fftsplus timeout", "ffts_plus": True}, closing="timeout"),
    Row("stuck notify wait context", e.StuckWait, "The 1 stuck notify wait context info:(context_id=7, notify_id=9).",
        {"engine": "notify", "error": "hccl fftsplus timeout", "ffts_plus": True, "position": number_in("the # stuck")}, closing="notify_id", continues=True),
    Row("sdma channel", e.EngineFault, f"{_DEV}there is a fftsplus sdma error, sdma channel is 2, sdmaState=0x6, sdmaCxtid=0x1a, sdmaThreadid=0x0, irqStatus=0x4, cqeStatus=0x150000.",
        _of_engine("copy", "sdma") | {"error": "fftsplus sdma error", "sdma_status": key("cqe_status", convert=_status_in_word)}, when="fftsplus sdma error", closing="sdma_status"),
    Row("dsa channel", e.EngineFault, f"{_DEV}there is a fftsplus dsa error, dsa channel is 1, error intr status=0x1, dsaCtxid=0x10, dsaThreadid=0x0.",
        _of_engine("dsa", "dsa") | {"error": "fftsplus dsa error"}, when="fftsplus dsa error"),
    Row("fftsplus aicpu execution", e.EngineFault, f"{_DEV}an exception occurred during fftsplus AICPU execution, aicpuId:1, aicpuCxtid:12, aicpuThreadid:0.",
        _of_engine("aicpu", "aicpu") | {"error": "fftsplus AICPU execution"}),

    # Waits.
    Row("notify wait timeout occurred", e.WaitFailed, f"{_DEV}notify wait timeout occurred {_DURING}, notify_id=8, timeout=300s.",
        {"engine": "notify", "error": "notify wait timeout"}, closing="timeout"),
    Row("event wait timeout occurred", e.WaitFailed, f"{_DEV}event wait timeout occurred {_DURING}, event_id=8, timeout=1866.",
        {"engine": "event", "error": "event wait timeout", "task_type": None}),
    Row("notify wait execute failed", e.WaitFailed, f"Notify wait execute failed, {_IDS}, flip_num=0, notify_id=8, isCountNotify=0.", _NOTIFY),
    Row("notify wait execution failed", e.WaitFailed, f"Notify wait execution failed, {_IDS}, flip_num=0, notify_id=8.", _NOTIFY),
    Row("stream synchronize timeout", e.WaitFailed, f"Stream synchronize timeout, the current task is type_name=KERNEL_AICORE, {_IDS}, task_type=0",
        {"error": "the host gave up waiting for it", "engine": "host", "task_type": None}, needs="task_id"),

    # Copies.
    Row("sdma channel", e.EngineFault, f"{_DEV}there is a sdma error, sdma channel is 5, sdmaBlkFsmState=0x7, irqStatus=0x220000, cqeStatus=0x3",
        {"engine": "copy", "error": "sdma error", "sdma_status": key("cqe_status")}, when="sdma error"),
    Row("get sdma mte error", e.RecordOwner, "Get sdma mte error, stream_id=4, task_id=5, errorCode=546.", {"engine": "copy"}, needs="task_id"),
    Row("memory async copy failed", e.CopyFailed, f"Memory async copy failed, {_IDS}, flip_num=0, copy_type=2, memcpy_type=0, length=4096", _COPY, needs="stream_id"),
    Row("asynchronous memory copy failed", e.CopyFailed, f"Asynchronous memory copy failed, {_IDS}, flip_num=0, copy_type=MEMCPY_DIR_D2D_HCCs(3), length=64, src_addr=0x1000, dst_addr=0x2000.", _COPY, needs="stream_id"),
    Row("reduce async v2 failed", e.CopyFailed, f"Reduce async v2 failed, {_IDS}, flip_num=0, copy_type=10, length=64.", _COPY | {"error": "reduction failed"}, needs="stream_id"),

    # The AI CPU.
    Row("during aicpu execution", e.AicpuFailed, f"{_DEV}an exception occurred during AICPU execution, stream_id:4, task_id:5, errcode:21008, msg:inner error.", _AICPU | {"aicpu_code": key("errcode")}),
    Row("aicpu kernel execute failed", e.AicpuFailed, f"Aicpu kernel execute failed, {_IDS}, soName=libcpu.so, funcName=Run, kernelName=Index, errorCode=0x2a.", _AICPU | {"task_code": key("error_code")}),
    Row("cpu kernel execution failed", e.AicpuFailed, f"AI CPU kernel execution failed, {_IDS}, flip_num=0, fault op_name=Where_7, extend_info=none.", _AICPU | {"task_code": key("error_code")}),
    Row("hccl aicpu task error", e.AicpuFailed, "hccl aicpu task error, stream_id=4, task_id=5, logicCq.errorCode=1001, logicCq.errorType=1",
        _AICPU | {"aicpu_code": key("logiccq.errorcode")}, needs="task_id"),

    # Models and captured graphs.
    Row("model execute task failed", e.ModelFailed, "model execute task failed, device_id=1, model stream_id=2, model task_id=8, flip_num=0, model_id=3, first_task_id=65535", _MODEL),
    Row("modelexecutetask timeout", e.ModelFailed, "ModelExecuteTask timeout, model_id=3, stream_id=2, task_id=8", _MODEL | {"error": "model timed out"}),
    Row("status is busy when execute", e.ModelFailed, "model status is busy when execute, model_id=3, stream_id=2, task_id=8", _MODEL | {"error": "model was still running"}),
    Row("goto error instr", e.ModelFailed, "ModelExecuteTask goto error instr, model_id=3, stream_id=2, task_id=8", _MODEL),
    Row("real fault task", e.RealTask, "Real fault task, device_id=1, sub_model_id=0, stream_id=4, task_id=5, type=66[KERNEL_AIVEC].", needs="task_id"),

    # The rest.
    Row("sqe error occurred", e.TaskFailed, f"{_DEV}sqe error occurred {_DURING}, sq_head:3.", {"engine": "sqe", "error": "sqe error"}),
    Row("during dvpp task execution", e.TaskFailed, f"{_DEV}an exception occurred during DVPP task execution, stream_id:4, task_id:5, errcode:2, sqe_type=12", {"engine": "dvpp", "error": "DVPP task failed"}),
    Row("dsa channel", e.EngineFault, f"{_DEV}there is a dsa error, dsa channel is 1, error intr status=0x1.", {"engine": "dsa", "error": "dsa error"}, when="dsa error"),
    Row("execute failed", e.TaskFailed, f"Task execute failed, {_IDS}, flip_num=0, task_type=3(STREAM_WAIT_EVENT), event_flag=0x1.", needs="task_id"),
    Row("execution failed", e.TaskFailed, f"StreamSwitchTask execution failed, {_IDS}.", needs="task_id"),
    Row("hbm multi bit ecc", e.Taskless, "HBM MULTI BIT ECC, Uncorrectable ECC, device_id=1, event_id=0x80e01801, time us=77.", _DEVICE | {"error": "uncorrectable bit error in HBM"}),
    Row("lost heartbeat", e.Taskless, "Device[1] lost heartbeat.", _DEVICE | {"error": "the device stopped answering"}, needs="device"),
    Row("ras event detail", e.Taskless, 'RAS event detail: device_id=1, event_id=0x80c98008, event_name="bus error", additional_info="none".', _DEVICE | {"error": "hardware alarm"}),
    Row("fault ras occurs", e.HardwareAlarm, "Fault RAS occurs in the system: [event_id:0x80c98008] bus error ErrorCode=EZ2001.", {"message": text_in(r"(fault ras.{1,400}?)(?=\[func|$)")}, continues=True),
    Row("isaddrflat", e.Setting, "isAddrFlat:0x1", {"flat_addresses": key("isaddrflat", NUMBER, lambda text: bool(unless(0)(text)))}),
]
# fmt: on
