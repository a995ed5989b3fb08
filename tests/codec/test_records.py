import subprocess
import sys

import pytest
from support import ROOT


def test_mypy_knows_the_fields(tmp_path):
    pytest.importorskip("mypy")
    script = "from ffts_construct import Sdma, Task\n"
    script += "m: int = Task([Sdma()], sqe=b'').of_type(Sdma)[0].tail_data_length; "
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
