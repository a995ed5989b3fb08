"""The event of each row's sample is in data/expected/events.txt."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import plog

from ffts_construct.sources.logs.events import Knowledge
from ffts_construct.sources.logs.incident import content
from ffts_construct.sources.logs.lines.read import ROWS, events_in, single_spaced
from ffts_construct.sources.logs.scan import MARKERS, scan
from ffts_construct.sources.logs.session import Session

ONLY_ON_THE_CONSOLE = {
    "group information",
    "inconsistent between ranks",
    "getting socket times out",
    "fails to connect to dstrank",
}
each_row = pytest.mark.parametrize("row", ROWS, ids=lambda row: row.marker)


def events(line):
    return [content(each.event) for each in events_in(single_spaced(line.encode()))]


def scanned(text, wants_words=True):
    session = Session(wants_words)
    scan(session, "a.log", [text.encode()])
    return [content(event) for event in session.events]


@each_row
def test_a_sample_gives_one_event_of_its_row(row):
    [found] = events_in(single_spaced(row.sample.encode()))
    assert (type(found.event), found.event.wording) == (row.event, row.marker)


@each_row
def test_the_scanner_finds_a_sample(row):
    expected = events(row.sample)
    assert scanned(f"[rank0]:   {row.sample}\n") == expected
    if row.marker not in ONLY_ON_THE_CONSOLE:
        assert scanned(plog(*["x"] * 80, row.sample, *["y"] * 80)) == expected
    if issubclass(row.event, Knowledge) and row.marker != "isaddrflat":
        text = plog(*["x"] * 80, row.sample, *["y"] * 80, level="INFO")
        assert scanned(text, wants_words=False) == expected


@each_row
def test_wider_spaces_change_no_event(row):
    for space in ("  ", "\t", "\u00a0"):
        assert scanned(row.sample.replace(" ", space) + "\n") == events(row.sample)


def test_the_markers_are_few_enough_for_vector_instructions():
    assert len(MARKERS) <= 64


PAIR = r"\w+=\w+"
WITH_PAIRS = [row for row in ROWS if len(re.findall(rf"(?<=, ){PAIR}(?=,)", row.sample)) > 1]


@pytest.mark.parametrize("row", WITH_PAIRS, ids=lambda row: row.marker)
@given(random=st.randoms(), equals=st.sampled_from(["=", " = ", "= "]))
def test_the_order_and_spacing_of_keys_change_no_event(row, random, equals):
    pattern = rf"(?<=, ){PAIR}(?=, )"
    pairs = re.findall(pattern, row.sample)
    random.shuffle(pairs)
    pairs[0] += ", a_new_key=7"
    line = re.sub(pattern, lambda _: pairs.pop().replace("=", equals), row.sample)
    if not isinstance(getattr(events(row.sample)[0], "message", None), str):
        assert events(line) == events(row.sample)
