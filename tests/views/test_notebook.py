import html
import re

import pytest
from support import BUFFERS, EXAMPLES, LOGS, NASTY, chain, ffts, write

from ffts_construct import check, explain, ranks, read


@pytest.mark.parametrize(
    ("command", "path", "function"),
    [
        ("decode", BUFFERS["diamond"], lambda path: next(read(path))),
        ("explain", LOGS["mix-crash"], explain),
        ("ranks", EXAMPLES / "job", ranks),
    ],
)
def test_a_result_prints_as_its_command_does(command, path, function):
    result = function(path)
    assert f"{result}\n" == ffts(command, path).out
    assert result._repr_mimebundle_(include=None, exclude=None) == {"text/plain": str(result)}


def test_a_verdict():
    verdict = check(chain(3, pred_cnt_init=2, pred_cnt=2).to_bytes())
    assert str(verdict).splitlines() == [
        f"error [count-above-in-degree] {verdict.findings[0].message}",
        "1 error, 0 warnings",
        f"note: {verdict.notes[0]}",
    ]


def test_a_task_is_a_table_and_a_long_one_is_cut():
    page = chain(102)._repr_html_()
    rows = [re.findall(r">([^<]+)</t", row) for row in page.split("<tr>")[1:]]
    assert rows[:2] == [
        ["id", "type", "count", "successors", "does"],
        ["0", "NOTIFY_WAIT", "0", "1", "wait for notify 0"],
    ]
    assert len(rows) == 101 and page.endswith("</table><pre>and 2 more contexts</pre>")


def test_input_stays_text_and_warnings_show(here):
    path = write("<b>.log", LOGS["mix-crash"].read_text().replace("MatmulAdd", NASTY))
    diagnosis = explain(path, "absent.log")
    assert diagnosis._repr_html_() == f"<pre>{html.escape(str(diagnosis))}</pre>"
    assert str(diagnosis).endswith("warning: absent.log: no such file or directory")
    assert not re.search("<b>|<img", next(read(path))._repr_html_())
