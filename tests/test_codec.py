import copy
import pickle
import random
import subprocess
import sys

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, buffer

import ffts_construct as ffts
from ffts_construct import ContextType, FieldError, InputError, Sdma, decode, decode_as, encode
from ffts_construct.codec import records
from ffts_construct.layout import LAYOUTS, Context
from ffts_construct.strategies import contexts, sqes

NAMES = [name for name in LAYOUTS if name != "SdmaHeader"]
every_layout = pytest.mark.parametrize("name", NAMES)


def records_of(name):
    return sqes() if name == "Sqe" else contexts(name if name != "Label" else "LABEL")


def mixed(count):
    rng = random.Random(0)
    codes = [*ContextType, 0x0002, 0xFFFF]
    return b"".join(
        rng.choice(codes).to_bytes(2, "little") + rng.randbytes(126) for _ in range(count)
    )


@every_layout
@given(st.data())
def test_bytes_survive_and_both_codecs_agree(name, data):
    layout = LAYOUTS[name]
    raw = data.draw(st.binary(min_size=layout.size, max_size=layout.size))
    record, parsed = decode_as(getattr(records, name), raw), layout.declaration.parse(raw)
    assert msgspec.structs.asdict(record) == {key: parsed[key] for key in layout.fields}
    assert encode([record]) == layout.declaration.build(parsed) == raw


@every_layout
@settings(max_examples=25)
@given(st.data())
def test_records_survive(name, data):
    record = data.draw(records_of(name))
    assert decode_as(type(record), encode([record])) == record


@every_layout
@settings(max_examples=8)
@given(st.data())
def test_each_field_holds_its_whole_range_in_its_own_bits(name, data):
    base = data.draw(records_of(name))
    before = int.from_bytes(encode([base]), "little")
    for field in base.layout.fields.values():
        index = data.draw(st.integers(0, field.count - 1))
        shift = field.offset + index * field.bits
        for value in (0, field.maximum, data.draw(st.integers(0, field.maximum))):
            record = with_value(base, field, index, value)
            raw = encode([record])
            assert (
                int.from_bytes(raw, "little") == before & ~(field.maximum << shift) | value << shift
            )
            assert decode_as(type(record), raw) == record


def with_value(base, field, index, value):
    record = copy.copy(base)
    if field.count > 1:
        getattr(record, field.name)[index] = value
    else:
        setattr(record, field.name, value)
    return record


@every_layout
def test_what_does_not_fit_is_refused_by_name(name):
    base = getattr(records, name)()
    for field in base.layout.fields.values():
        for value in (-1, field.maximum + 1, 1.0, "1", None):
            with pytest.raises(FieldError) as caught:
                encode([base, with_value(base, field, -1, value)])
            assert (caught.value.context, caught.value.field) == (1, field.name)
            assert f"0..{field.maximum}" in str(caught.value) and str(value) in str(caught.value)


def test_any_type_code_dispatches_as_the_declaration_does():
    data = mixed(300)
    decoded = decode(data)
    assert encode(decoded) == data
    assert list(ffts.iter_decode(memoryview(data))) == decoded
    for record, parsed in zip(decoded, Context[300].parse(data), strict=True):
        assert msgspec.structs.asdict(record) == dict(parsed)
    assert {r.type_name for r in decoded if isinstance(r, ffts.Com)} == {"UNKNOWN"}


def test_a_list_is_never_truncated():
    record = ffts.CondSwitch()
    record.true_successor_list.append(record.false_successor_list.pop())
    with pytest.raises(FieldError, match="14 items; it holds 13"):
        encode([record])
    with pytest.raises(FieldError, match="27 items"):
        Sdma(successors=range(27))


def test_numpy_integers_keep_their_bits():
    record = ffts.WriteValue()
    record.aw_cache = np.uint8(15)
    assert decode(encode([record]))[0].aw_cache == 15


def test_constructors():
    record = Sdma(
        sourceAddressBaseL=1, destination_address_base=1 << 40, opcode="add", successors=[4, 2]
    )
    assert (record.context_type, record.thread_dim, record.pred_cnt) == (ContextType.SDMA, 1, 0)
    assert (record.destination_address_base_h, record.destination_address_base_l) == (256, 0)
    assert (record.sdma_sqe_header, record.header.data_type, record.header.sns) == (0x1E71, 7, 1)
    assert (record.successor_num, record.successors, len(record.successor_list)) == (2, [4, 2], 26)
    assert ffts.AiCpu(successorContextID=[7]).successor_list[0] == 7
    assert eval(repr(record)) == record
    with pytest.raises(FieldError, match="did you mean pred_cnt_init"):
        Sdma(pred_count_init=1)
    with pytest.raises(FieldError, match="not an integer"):
        Sdma(aten=True)
    with pytest.raises(FieldError, match="outside"):
        ffts.AicAiv().tail_task_start_pc = 1 << 48


def test_records_copy_and_pickle():
    [record] = decode(buffer("mix-crash"))
    twin = copy.copy(record)
    assert twin == record == pickle.loads(pickle.dumps(record))
    twin.src_slot[0] = 9
    assert twin != record


def test_errors_pickle_with_their_data():
    error = pickle.loads(
        pickle.dumps(FieldError("no", context=3, field="aten", line=2, source="f"))
    )
    assert (str(error), error.field) == ("f:2: context 3: no", "aten")


def test_a_label_reads_as_the_copy_it_was():
    assert (
        decode_as(Sdma, decode(buffer("hccl-two-streams"))[0]).source_address_base == 0x12C080000000
    )


def test_lengths():
    assert decode(b"") == []
    with pytest.raises(InputError, match="130 bytes"):
        decode(bytes(130))
    with pytest.raises(InputError, match="256 MiB"):
        decode(np.zeros((256 << 20) + 128, np.uint8))


def test_columns():
    data = mixed(500)
    tables, decoded = ffts.decode_columns(data), decode(data)
    assert ffts.encode_columns(tables) == data
    assert sum(len(columns["id"]) for columns in tables.values()) == 500
    for columns in tables.values():
        for name in columns.keys() - {"id"}:
            assert columns[name].tolist() == [getattr(decoded[id], name) for id in columns["id"]]
    assert ffts.encode_columns({"Sdma": {"id": [0]}}) == encode([Sdma()])
    assert ffts.decode_columns(b"") == {}
    with pytest.raises(FieldError, match=r"context 1: aten is 2, outside 0\.\.1"):
        ffts.encode_columns({"Sdma": {"id": [0, 1], "aten": [1, 2]}})
    with pytest.raises(FieldError, match="each once"):
        ffts.encode_columns({"Sdma": {"id": [0, 0]}})


def test_mypy_knows_the_fields(tmp_path):
    pytest.importorskip("mypy")
    script = "from ffts_construct import Sdma\n"
    script += "n: int = Sdma(aten=1).source_address_base\nSdma(nope=1).nada"
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--config-file=",
        "--follow-imports=silent",
        "-c",
        script,
    ]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in output.splitlines() if ": error:" in line] == ["3", "3"]
