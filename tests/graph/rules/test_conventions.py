import pytest
from support import task_of

from ffts_construct import check
from ffts_construct.fuzzing.producers import split_output

COPY = "SDMA source_address_base=16 destination_address_base=64 data_length=4"
RECORD = "WRITE_VALUE write_address_base=8 reserved_92=4"
RING = "WRITE_VALUE write_address_base=0x262000000230"


@pytest.mark.parametrize(
    ("text", "said", "fields"),
    [
        (f"{COPY} sdma_sqe_header=0x0670", "sns is 0 (usually 1), dns is 0 (usually 1)", "sdma_sqe_header"),
        (f"{COPY} sdma_sqe_header=0x3e71", "qos is 1 (usually 0)", "sdma_sqe_header"),
        (f"{COPY} data_type=2", "data_type is 2 (usually 7)", "sdma_sqe_header"),
        (f"{COPY} source_substream_id=3", "source_substream_id is 3 (usually 0)", "source_substream_id"),
        (f"{COPY} source_address_offset=8", "source_address_offset is 8 (usually 0)", "source_address_offset"),
        (f"{RECORD} aw_size=3 write_value=1", "a record's aw_size is 3 (usually 2)", "aw_size"),
        (f"{RECORD} aw_size=2 write_value=2", "a record's write_value is [2, 0, 0, 0] (usually [1, 0, 0, 0])", "write_value"),
        (f"{RING} aw_size=3", "a doorbell's reserved_92 is 0 (usually 2)", "reserved_92"),
        (f"{RING} aw_size=3 reserved_92=2 write_value=1,2,3", "a doorbell's write_value is [1, 2, 3, 0] (usually [1, 2, 0, 0])", "write_value"),
        ("WRITE_VALUE aw_va=1", "aw_va is 1 (usually 0)", "aw_va"),
        ("NOTIFY_RECORD auto_window=2", "auto_window is 2 (usually 0)", "auto_window"),
        ("SQE sub_type=0x5b; NOTIFY_WAIT thread_id=1", "thread_id is 1 (usually 0)", "thread_id"),
        (f"{RECORD} aw_size=2 write_value=1 thread_dim=2", "thread_dim is 2 (usually 1)", "thread_dim"),
        ("SQE ffts_type=1; LABEL", "ffts_type is 1 (usually 4)", "ffts_type"),
        ("SQE preload_context_num=1001;" + "LABEL;" * 1001, "preload_context_num is 1001, and is usually at most 128", "preload_context_num"),
    ],
)  # fmt: skip
def test_an_unusual_value_is_a_warning(text, said, fields):
    [finding] = check(task_of(text)).findings
    assert finding.message.removeprefix("context 0: ").partition(";")[0] == said
    assert (finding.severity, finding.fields) == ("warning", [fields])


@pytest.mark.parametrize(
    "text",
    [
        f"{COPY} source_address_offset=4",
        f"{COPY} atm=1 aten=1 source_address_offset=64 thread_id=3",
        f"SQE sub_type=6; {COPY} reserved_5=0x5a thread_id=3",
        "SDMA sdma_sqe_header=0 thread_dim=0",
        "SQE sub_type=0xa timeout=65535 preload_context_num=1000;" + "LABEL;" * 1000,
    ],
)
def test_what_a_vendors_producer_does_is_quiet(text):
    assert [each for each in check(task_of(text)).findings if "unusual" in each.rule] == []


def test_real_buffers_keep_the_conventions(real):
    for name in ("hccl-three-streams", "copy-lanes"):
        joined = (real / f"{name}.bin").read_bytes() + (real / f"{name}.sqe").read_bytes()
        assert check(split_output(joined)).findings == []
