import bz2
import gzip
import io
import lzma
import os
import shutil
import tarfile
import zipfile

import pytest
from support import BUFFERS, DATA, LOGS, facts, ffts, ffts_process, write

from ffts_construct import ranks
from ffts_construct.sources import compression

try:
    from compression import zstd
except ImportError:
    from backports import zstd

JOB = DATA / "jobs" / "chain"
CRASH = LOGS["mix-crash"].read_bytes()
PACKERS = {"gz": gzip.compress, "xz": lzma.compress, "bz2": bz2.compress, "zst": zstd.compress}


def tar_of(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


def zip_of(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


FILES = {str(path.relative_to(JOB)): path.read_bytes() for path in sorted(JOB.rglob("*.log"))}
ARCHIVES = {"job.tar": tar_of(FILES), "job.zip": zip_of(FILES)}
ARCHIVES |= {f"job.tar.{ending}": pack(tar_of(FILES)) for ending, pack in PACKERS.items()}


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_gives_what_its_directory_does(name, here):
    expected = ffts("ranks", JOB, "--format", "jsonl").out
    write(f"nodes/{name}", ARCHIVES[name])
    for path in (f"nodes/{name}", "nodes"):
        result = ffts("ranks", path, "--format", "jsonl")
        assert result.out == expected.replace(str(JOB), f"nodes/{name}")
    assert os.listdir("nodes") == [name]


@pytest.mark.parametrize("ending", PACKERS)
def test_a_compressed_file(ending, here):
    assert facts(write("a.log", PACKERS[ending](CRASH))) == facts(LOGS["mix-crash"])


def test_a_piped_archive_and_workers(here):
    assert ffts_process("ranks", stdin=ARCHIVES["job.tar.gz"]).out.startswith("Verdict: silent")
    for pid in range(4710, 4714):
        write(f"{pid}.tar", tar_of({name: FILES[name] for name in FILES if str(pid) in name}))
    assert ranks(".").findings[0].ranks == [2]
    assert ffts_process("ranks", ".", "--jobs", 2) == ffts("ranks", ".")


def test_rotated_files_join_whatever_their_order_in_the_archive(here):
    lines = CRASH.splitlines(keepends=True)
    parts = {"plog-4711_2.log": b"".join(lines[20:]), "plog-4711_1.log": b"".join(lines[:20])}
    assert facts(write("a.tar", tar_of(parts))) == facts(LOGS["mix-crash"])


@pytest.mark.parametrize("pack", [tar_of, zip_of, lambda files: gzip.compress(tar_of(files))])
def test_a_damaged_archive_gives_what_precedes_the_damage(pack, here):
    data = pack({"a.log": CRASH, "b.log": os.urandom(200_000).hex().encode()})
    result = ffts("explain", write("cut", data[: len(data) // 2]))
    assert result.status == 0 and "cut/a.log:1" in result.out
    assert result.err.startswith("warning: cut: read up to where")


def test_nesting_has_a_limit(here):
    data = tar_of({"a.log": CRASH})
    for _ in range(2):
        data = zip_of({"inner.zip": data})
    assert len(facts(write("three.zip", data))) == 1
    result = ffts("explain", write("four.zip", zip_of({"inner.zip": data})))
    assert result.status == 2 and "nested deeper than the limit of 3" in result.err


@pytest.mark.parametrize("pack", [zip_of, lambda files: lzma.compress(tar_of(files), preset=0)])
def test_expansion_has_a_limit(pack, here, monkeypatch):
    monkeypatch.setattr(compression, "ALWAYS_ALLOWED", 1 << 20)
    result = ffts("explain", write("bomb", pack({"a.log": b"x" * (20 << 20)})))
    assert result.status == 2 and "expands to more than the limit" in result.err


def test_buffers_in_an_archive(here):
    write("a.tar", tar_of({"d.bin": BUFFERS["diamond"].read_bytes()}))
    assert ffts("decode", "a.tar", "--format", "bin").data == BUFFERS["diamond"].read_bytes()


def test_links_are_followed_and_a_loop_is_read_once(here):
    shutil.copytree(JOB, "real")
    os.mkdir("tree")
    os.symlink("../real", "tree/node"), os.symlink("../real", "tree/same")
    os.symlink("../tree", "real/back")
    verdict = ranks("tree")
    assert (verdict.coverage.files, verdict.findings[0].ranks) == (len(FILES), [2])
