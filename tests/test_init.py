"""The package as a script meets it."""

import inspect
import subprocess
import sys
import typing
from concurrent.futures import Executor
from importlib.metadata import version

import ffts_construct
from ffts_construct import strategies

WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["hypothesis", "numpy", "pygraphviz", "dissect", "distributed"]))
import pydoc, ffts_construct
from ffts_construct import *
print("check(task" in pydoc.plain(pydoc.render_doc(ffts_construct)), Verdict.__name__)
try:
    ffts_construct.fuzz
except MissingExtraError as error:
    print(str(error).partition(",")[0])
"""


def python(script):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout.splitlines()


def test_help_and_a_star_import_need_no_extra():
    assert python(WITHOUT_EXTRAS) == [
        "True Verdict",
        "this needs hypothesis: install ffts_construct[fuzz]",
    ]


def test_importing_loads_nothing():
    script = "import sys, ffts_construct; print([m for m in sys.modules if 'construct' in m])"
    assert python(script) == ["['ffts_construct']"]


def test_the_version():
    assert ffts_construct.__version__ == version("ffts_construct")


def annotations(thing):
    """Of a function; or of a class's public attributes, methods and properties."""
    hints = typing.get_type_hints(thing, localns={"Executor": Executor})
    yield from (hint for name, hint in hints.items() if not name.startswith("_"))
    for name, member in vars(thing).items() if inspect.isclass(thing) else ():
        function = getattr(member, "fget", getattr(member, "func", member))
        if inspect.isfunction(function) and not name.startswith("_"):
            yield from annotations(function)


def classes_in(hint):
    if inspect.isclass(hint) and hint.__module__.startswith("ffts_construct"):
        yield hint
    for part in hint if isinstance(hint, list) else typing.get_args(hint):
        yield from classes_in(part)


def test_every_type_of_a_public_signature_is_exported():
    public = [getattr(ffts_construct, name) for name in dir(ffts_construct)]
    public += [getattr(strategies, name) for name in strategies.__all__]
    typed = [each for each in public if inspect.isclass(each) or inspect.isfunction(each)]
    used = {cls for each in typed for hint in annotations(each) for cls in classes_in(hint)}
    # A record's layout belongs to `ffts_construct.layout`, and the other reads as an `Sqe`.
    assert {cls.__name__ for cls in used if cls not in public} == {"Layout", "_SqeField"}
