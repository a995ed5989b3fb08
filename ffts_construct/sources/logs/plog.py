"""How plog begins its lines, names its files and lays out its directories."""

import posixpath
import re
from pathlib import PurePosixPath

TIME = rb"\d{4}-\d\d-\d\d-\d\d:\d\d:\d\d(?:\.\d{3}){0,2}"
PLOG_HEAD = re.compile(rb"\((-?\d{1,10}),([^()\n]{0,80})\) ?: ?(%s)" % TIME)
"""`(pid,name):time`, which every variant of the plog prefix has."""
ROTATED_FILE = re.compile(r"(?:plog|device|host)-(\d{1,10})_(\d*)")


def log_root(file: str) -> str:
    """The directory that stands for a host: `log` for `log/debug/plog` and `log/run/plog` alike."""
    directories = PurePosixPath(file).parts[:-1]
    for depth in (2, 1):
        if directories[-depth:][:1] in (("debug",), ("run",), ("security",)):
            is_plogs = depth == 1 or re.match("plog|device", directories[-1])
            if len(directories) >= depth and is_plogs:
                return posixpath.join("", *directories[:-depth])
    return posixpath.join("", *directories)
