import gzip

from support import buffer, ffts_process


def test_gzip_and_standard_input():
    for data in (buffer("diamond"), gzip.compress(buffer("diamond"))):
        assert ffts_process("decode", "-", "--format", "bin", stdin=data).data == buffer("diamond")
