import copy
import pickle

import pytest
from support import buffer

import ffts_construct as ffts
from ffts_construct import ContextType, FieldError, Sdma, decode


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
