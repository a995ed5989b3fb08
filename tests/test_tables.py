from pathlib import Path

from ffts_construct import tables


def test_the_tables_are_those_of_the_reference(reference):
    theirs = sorted((reference / "spec" / "tables").glob("*.csv"))
    assert len(theirs) == 11
    for path in theirs:
        assert Path(tables.__file__).with_name(path.name).read_bytes() == path.read_bytes()


def test_each_error_bit_lies_where_its_number_says():
    def place(number):
        return (number // 64, number % 64) if number < 145 else (2, number - 145 + 32)

    found = [(bit.word, bit.mask.bit_length() - 1) for bit in tables.error_bits()]
    assert found == [place(number) for number in range(176)]
