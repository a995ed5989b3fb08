import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st
from support import every_layout, with_value

from ffts_construct import decode_as, encode
from ffts_construct.codec import records
from ffts_construct.layout import LAYOUTS
from ffts_construct.strategies import contexts, sqes


def records_of(name):
    return sqes() if name == "Sqe" else contexts(name if name != "Label" else "LABEL")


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
