"""The expected values are worked by hand from the tables."""

import pytest

from ffts_construct.task.failure import Assertion, Core, Failure, Holder, Operator, Tensor
from ffts_construct.triage import cores
from ffts_construct.triage.cause import cause_of, operator_of

START, CURRENT = 0x12C0_0004_0000, 0x12C0_0004_0F03


def core(errcode, **registers):
    return Core(start_pc=START, current_pc=CURRENT, errcode=errcode, registers=registers)


def kernel(*reports, **facts):
    return Failure(**{"kind": "kernel", "engine": "core", "core_reports": list(reports)} | facts)


@pytest.mark.parametrize(
    ("report", "bits", "name", "offset", "unit_facts"),
    [
        # pc_high 0x02 and pc_low 0x11 give 0x800 + 0x44, and the lowest two bits stay.
        (core((1 << 23, 0, 0), mte=0x02_0300_0511), [23], "address", 0x847, ["on-chip address 0xa0"]),
        (core((1 << 23, 0, 0), mte=0x02_0000_0011), [23], "hardware", 0x847, ["on-chip address 0x0"]),
        (core((1 << 62, 0, 0), vec=0x02_0003_0711), [62], "local-address", 0x847, ["UB address 0x60", "repeat 7"]),
        (core((1 << 9, 0, 0), cube=0x0200_0211), [9], "data", 0x847, ["L0 address 0x400"]),
        (core((0, 1 << 31, 0), ccu=0x0100_0311), [95], "hardware", 0x847, ["on-chip address 0x18"]),
        (core((0, 1 << 36, 0), fixp_error0=0x11, fixp_error1=2), [100], "alignment", 0x847, []),
        (core((0, 0, 1 << 2), mte=0x02_0000_0011), [130], "sync", 0x847, ["on-chip address 0x0"]),
        (core((0, 0, 1 << 47), vec=0x02_0000_0011), [160], "data", 0x847, ["UB address 0x0"]),
        # The cube corrects before the MTE, and the vector unit's leftovers are ignored.
        (core((1 << 9 | 1 << 23,), cube=0x01, mte=0x0300_0002, vec=0xFFFF), [9, 23], "data", 0x7, ["L0 address 0x0", "on-chip address 0x0"]),
        (core((1 << 9, 0, 1 << 57), cube=0x01), [9, 170], "hardware", 0x7, ["L0 address 0x0"]),
        (core((1 << 23, 0, 0), mte=0), [23], "address", None, []),
        (core((0, 0, 0), mte=0x11), [], None, None, []),
    ],
)  # fmt: skip
def test_registers(report, bits, name, offset, unit_facts):
    cause = cause_of(kernel(report))
    assert (cause.error_bits, cause.name, cause.instruction_offset) == (bits, name, offset)
    assert cause.instruction_pc == (None if offset is None else START + offset)
    assert list(cores.unit_facts(report)) == unit_facts


def test_a_pc_below_the_start_is_dropped_and_the_dumpers_is_preferred():
    report = core((1 << 33, 0, 0), mte=0x01)
    report.start_pc = START + 0x100
    assert cores.corrected_pc(report) is None
    report.dumper_pc = START + 0x200
    assert cores.corrected_pc(report) == START + 0x200


def test_an_unknown_bit_is_shown_with_no_guess():
    cause = cause_of(kernel(core((0, 0, 1 << 20))))
    assert (cause.name, cause.text) == (
        "fault",
        "bit 20 of errcode's word 2 is set, which no table has",
    )


QUIET = core((0, 0, 0))
CASES = {
    "timeout": kernel(QUIET, kernel_name="Add_1", task_code=0x25),
    "trap": kernel(QUIET, task_code=0x27),
    "exception": kernel(QUIET, task_code=0x26),
    "no code": kernel(QUIET),
    "assertion": kernel(QUIET, task_code=0x26, assertions=[Assertion("a/k.h", 4, "i < n", "no")]),
    "MC2": kernel(QUIET, task_code=0x25, tensors=[Tensor(index=0, role="MC2 context")]),
    "MoE": kernel(QUIET, task_code=0x25, kernel_name="MoeDistributeCombine_1"),
    "AIV": kernel(QUIET, kernel_name="aiv_all_reduce_half"),
    "AIV crash": kernel(core((1 << 23, 0, 0)), kernel_name="aiv_all_reduce_half"),
    "queued": kernel(task_id=1, task_code=0x25, holders=[Holder(0, 2, 3, "Big", 24, 0)]),
    "remote": kernel(core((1 << 23, 0, 0)), task_code=0x222),
    "HBM": Failure(kind="copy", engine="copy", sdma_status=8),
    "odd status": Failure(kind="copy", engine="copy", sdma_status=3, console_code="EI9999"),
    "event": Failure(kind="hang", engine="event", event_id=7, timeout="30"),
    "local": Failure(kind="hang", engine="notify", notify_id=3, remote_rank="local"),
    "peer": Failure(engine="notify", remote_rank="2", operator=Operator(name="AllReduce")),
    "SQE": Failure(engine="sqe"),
    "connect": Failure(engine="connect", remote_rank="9"),
    "mismatch": Failure(engine="mismatch", local_value="1", remote_value="2"),
    "device": Failure(engine="device", error="hardware alarm"),
}
CAUSES = {
    "timeout": ("timeout", "Add timeout"),
    "trap": ("trap", "trap"),
    "exception": ("fault", "exception without error bits"),
    "no code": (None, "timeout or trap"),
    "assertion": ("assertion", "assertion k.h:4"),
    "MC2": ("wait", "wait"),
    "MoE": ("wait", "MoeDistributeCombine wait"),
    "AIV": ("wait", "aiv_all_reduce_half wait"),
    "AIV crash": ("address", "aiv_all_reduce_half MTE_BIU_RDWR_RESP"),
    "queued": ("timeout", "timeout"),
    "remote": ("peer", "TS_ERROR_SDMA_LINK_ERROR"),
    "HBM": ("hardware", "SDMA status 8"),
    "odd status": ("copy", "SDMA status 3"),
    "event": ("wait", "wait"),
    "local": ("wait", "wait"),
    "peer": ("wait", "AllReduce wait"),
    "SQE": ("descriptor", "other"),
    "connect": ("setup", "connect timeout"),
    "mismatch": ("setup", "mismatch"),
    "device": ("hardware", "hardware alarm"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_class_and_signature(name):
    cause = cause_of(CASES[name])
    assert (cause.name, cause.signature) == CAUSES[name]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("assertion", "the assertion `i < n` failed at a/k.h:4: no"),
        ("MoE", "this kernel communicates, so its timeout is a wait for other ranks (inferred)"),
        ("odd status", "SDMA status 3, whose meaning is not known"),
        ("event", "it gave up after 30s waiting for event 7, which another stream of this process sets"),
        ("local", "it gave up waiting for notify 3 from another stream of this rank"),
        ("peer", "it gave up waiting for rank 2"),
        ("connect", "it could not connect to rank 9"),
        ("mismatch", "two ranks called the collective differently: this one has 1, the other has 2"),
        ("queued", "the kernel outlived its time limit holding no core, while 1 other task did (task code 0x25, TS_ERROR_AICORE_TIMEOUT)"),
    ],
)  # fmt: skip
def test_the_cause_in_words(name, text):
    assert cause_of(CASES[name]).text == text


@pytest.mark.parametrize(
    "name", ["MatMulV2_3f9c_1001", "MatMulV2_a1b2_high_performance_7_mix_aic", "-1_0_MatMulV2_55"]
)
def test_a_signature_has_no_hash_or_key(name):
    assert operator_of(kernel(kernel_name=name)) == "MatMulV2"
