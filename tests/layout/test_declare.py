import construct
import pytest
from support import buffer

from ffts_construct import FieldError
from ffts_construct.layout import Context, SdmaCtx
from ffts_construct.layout.declare import Bits, Descriptor, bits


def test_declarations_embed_in_a_users_struct():
    framed = construct.Struct("n" / construct.Byte, "contexts" / Context[construct.this.n])
    data = b"\x06" + buffer("hccl-two-streams")
    for each in (framed, framed.compile()):
        parsed = each.parse(data)
        assert parsed.contexts[3].notify_id_base == 17
        assert each.build(parsed) == data


def test_a_declaration_builds_defaults_and_refuses_a_misspelling():
    assert isinstance(SdmaCtx, construct.Struct)
    built = SdmaCtx.parse(SdmaCtx.build({"aten": 1}))
    assert (built.context_type, built.aten, built.thread_dim) == (8, 1, 1)
    assert built.sdma_sqe_header == 0x1E70
    with pytest.raises(FieldError, match="did you mean aten"):
        SdmaCtx.build({"atten": 1})


@pytest.mark.parametrize(
    "declare",
    [
        lambda: Bits("a" / bits(15)),
        lambda: Descriptor("a" / construct.Int8ul),
        lambda: Descriptor("a" / construct.Int8ul, "a" / construct.Int8ul, size=2),
    ],
)
def test_a_wrong_declaration_fails_at_once(declare):
    with pytest.raises(ValueError):
        declare()
