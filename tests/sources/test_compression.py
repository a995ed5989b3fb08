import gzip

from support import LOGS, ffts, write


def test_a_broken_gzip_gives_what_it_has(here):
    packed = gzip.compress(LOGS["launch-two-threads"].read_bytes())
    result = ffts("decode", write("cut.log.gz", packed[:-200]), "--format", "jsonl")
    assert result.status == 0 and len(result.objects) > 5 and "breaks off" in result.err
