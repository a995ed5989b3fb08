"""Builds the recorder, and makes the environment in which a program is recorded."""

import hashlib
import os
import platform
import resource
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import platformdirs

from ffts_construct.errors import FftsError
from ffts_construct.layout.capture import CaptureHeader

DEFAULT_LIMIT = 1 << 30
"""Bytes of a capture."""
_SOURCE = Path(__file__).with_name("recorder.c")
_FLAGS = ("-shared", "-fPIC", "-O2", "-std=gnu11")


class Recording(NamedTuple):
    capture: Path
    environment: dict[str, str]


@contextmanager
def recording(limit: int = DEFAULT_LIMIT) -> Iterator[Recording]:
    """An empty capture, which lasts as long as the block."""
    with tempfile.TemporaryDirectory(prefix="ffts-") as scratch:
        library = _recorder(Path(scratch))
        if set(str(library)) & set(" :"):  # which LD_PRELOAD takes for separators
            Path(scratch, "recorder.so").symlink_to(library)
            library = Path(scratch, "recorder.so")
        most = resource.getrlimit(resource.RLIMIT_FSIZE)[0]  # passing it would kill the program
        limit = limit if most == resource.RLIM_INFINITY else min(limit, most)
        capture = Path(scratch, "capture")
        capture.write_bytes(CaptureHeader.build({"limit": limit, "end": CaptureHeader.sizeof()}))
        yield Recording(
            capture,
            os.environ
            | {
                "FFTS_CAPTURE": str(capture),
                "LD_PRELOAD": _before("LD_PRELOAD", str(library)),
                "ASAN_OPTIONS": _before("ASAN_OPTIONS", "verify_asan_link_order=0"),
            },
        )


def _before(variable: str, ours: str) -> str:
    theirs = os.environ.get(variable)
    return f"{ours}:{theirs}" if theirs else ours


def _recorder(scratch: Path) -> Path:
    """Hosts that share a home directory may differ in processor and in C library."""
    key = hashlib.sha256(_SOURCE.read_bytes()).hexdigest()[:16]
    name = f"recorder-{platform.machine()}-{''.join(platform.libc_ver())}-{key}.so"
    cache = platformdirs.user_cache_path("ffts")
    if not os.path.exists(cache / name):
        try:
            cache.mkdir(parents=True, exist_ok=True)
            _compile(cache / name)
        except OSError:  # a container's home may be read-only
            _compile(scratch / name)
            return scratch / name
    return cache / name


def _compile(library: Path) -> None:
    """Compiles the recorder. Many ranks may do so at once, so each renames its own into place."""
    compiler = shlex.split(os.environ.get("CC", "")) or ["cc"]
    with tempfile.TemporaryDirectory(dir=library.parent) as scratch:
        built = Path(scratch, library.name)
        command = [*compiler, *_FLAGS, "-o", str(built), str(_SOURCE), "-ldl"]
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        except OSError as error:
            raise FftsError(
                f"the recorder needs a C compiler, and {compiler[0]} cannot be run "
                f"({error.strerror}): install one, or name it in CC"
            ) from None
        if done.returncode or not built.exists():
            why = done.stderr.decode(errors="replace").strip()[-400:]
            raise FftsError(f"the C compiler {compiler[0]} could not build the recorder: {why}")
        built.replace(library)
