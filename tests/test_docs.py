"""Runs what the docs and the commands' help show."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import EXAMPLES, ROOT, ffts, write

from ffts_construct import assemble, check
from ffts_construct.cli import COMMANDS
from ffts_construct.triage.description import load_description

PAGES = {path.stem: path for path in sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text(), re.M | re.S)


def pages_with(language):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, language)])


@pytest.fixture
def shell(here):
    shutil.copytree(EXAMPLES, here / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def shell(command):
        if re.search(r"\bcc ", command) and not shutil.which("cc"):
            pytest.skip("no C compiler")
        env = {**os.environ, "PATH": path}
        return subprocess.run(command, shell=True, env=env, capture_output=True, text=True)

    return shell


@pages_with("console")
def test_commands_print_what_is_shown(page, shell):
    for step in re.split(r"(?m)^\$ ", "".join(blocks(page, "console")))[1:]:
        command, _, shown = step.partition("\n")
        done = shell(command)
        is_a_find = re.search(r"FAILED|1 error|->.*\n(1 difference)?", shown)
        assert done.returncode in ((0, 1) if is_a_find else (0,)), (command, done.stderr)
        pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
        printed = done.stderr if command.startswith("ffts run") else done.stdout
        assert re.match(pattern, printed, re.S) and (shown or not printed), (command, printed)


@pages_with("pycon")
def test_python_examples(page, shell):
    text = "\n".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(text, {}, page, str(PAGES[page]), 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


def test_the_files_shown(here):
    [text], [description] = blocks("text-form", "ffts"), blocks("explain", "toml")
    assert check(assemble(text)).findings == []
    assert (
        load_description(write("k.toml", description)).variant(10000000000022420943).name == "fp16"
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_the_example_in_each_help(command, shell, producer):
    shutil.copy(producer, "producer")
    if command == "run":
        shell("cc -o lanes examples/lanes.c")
    [example] = re.findall(r"Example:\n +(ffts .*)", ffts(command, "--help").out)
    done = shell(example.replace("ffts fuzz", "ffts fuzz --examples 9"))
    assert done.returncode == (command == "diff"), done.stderr


def test_the_builder_script(shell):
    assert shell("python examples/build_gather.py").stdout.startswith("63 contexts, 0 findings")
    assert shell("ffts check gather.bin --sqe gather.sqe").returncode == 0


def test_version_and_completion(shell):
    assert re.fullmatch(r"ffts, version \d+\.\d+\.\d+\n", shell("ffts --version").stdout)
    asking = "_FFTS_COMPLETE=bash_complete COMP_WORDS='ffts decode --format j' COMP_CWORD=3 ffts"
    assert shell(asking).stdout == "plain,jsonl\n"


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#]+)", PAGES[page].read_text()):
        assert (PAGES[page].parent / target).exists()


def test_the_example_script_is_strictly_typed():
    pytest.importorskip("mypy")
    command = [sys.executable, "-m", "mypy", "--strict", "examples/triage_job.py"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "Success: no issues found in 1 source file\n"
