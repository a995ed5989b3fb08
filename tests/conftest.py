import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import EXAMPLES, LOGS, write

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=1500)
settings.load_profile("quick")
os.environ["COLUMNS"] = "100"


@pytest.fixture(scope="session")
def reference():
    """The folder with the vendor's header and others' samples, which are not ours to ship."""
    if not os.environ.get("FFTS_REFERENCE"):
        pytest.skip("FFTS_REFERENCE is not set")
    return Path(os.environ["FFTS_REFERENCE"]).resolve()


@pytest.fixture(scope="session")
def real(reference):
    return reference / "samples" / "real"


@pytest.fixture(scope="session")
def compile_c(tmp_path_factory):
    if not shutil.which("cc"):
        pytest.skip("no C compiler")

    def compile_c(*arguments, compiler="cc"):
        program = tmp_path_factory.mktemp("c") / "program"
        subprocess.run([compiler, "-O1", "-o", program, *arguments], check=True)
        return program

    return compile_c


@pytest.fixture(scope="session")
def producer(compile_c):
    return compile_c("-Wall", "-Werror", EXAMPLES / "producer.c")


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def ranks(here):
    names = ["launch-two-threads", "timeout-9.1", "mix-crash", "ge-debug"]
    for rank in range(8):
        lines = LOGS[names[rank % 4]].read_text().splitlines(keepends=True)
        for part, text in enumerate([lines[:9], lines[9:]]):
            write(f"rank{rank}/debug/plog/plog-4711_{part}.log", "".join(text))
    return here
