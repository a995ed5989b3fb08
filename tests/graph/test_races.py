import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from snippets import CASE, COPY, copy, rules_of, two_slots

from ffts_construct import Builder, check


@given(st.integers(0, 1 << 32))
def test_races_agree_with_brute_force(seed):
    rng = random.Random(seed)
    for _ in range(10):
        builder, handles, touches, before = Builder(), [], [], []
        for _ in range(rng.randint(2, 9)):
            parents = rng.sample(range(len(handles)), min(len(handles), rng.randint(0, 2)))
            source, target, length = (
                4 * rng.randint(1, 40),
                4 * rng.randint(1, 40),
                4 * rng.randint(1, 6),
            )
            opcode = rng.choice([0, 1, 1, 2])
            handles.append(
                builder.reduce(source, target, length, opcode, after=[handles[p] for p in parents])
            )
            before.append(set(parents).union(*(before[p] for p in parents)))
            touches.append([(source, length, "read"), (target, length, opcode or object())])
        task = builder.build()
        pairs = [
            {handles[a].id, handles[b].id}
            for a, b in itertools.combinations(range(len(handles)), 2)
            if a not in before[b]
            for (s, n, mode), (t, m, other) in itertools.product(touches[a], touches[b])
            if s < t + m and t < s + n and mode != other
        ]
        found = [set(f.contexts) for f in check(task).findings if f.rule == "race"]
        assert set().union(*found) == set().union(*pairs)
        assert all(
            any(id in pair and pair <= group for pair in pairs) for group in found for id in group
        )


REGION = "address_base=0x2000 length_inner=4 num_inner=4 stride_inner=32 num_outter=1"


OTHER = copy(0x3000, 0x2000)


@pytest.mark.parametrize(
    ("text", "races"),
    [
        (f"{COPY} opcode=ADD; {OTHER} opcode=ADD", False),
        (f"{COPY} opcode=ADD; {OTHER} opcode=MAX", True),
        (f"INVALIDATE_DATA {REGION}; WRITEBACK_DATA {REGION}; {copy(0x2000, 0x9000)}", False),
        (f"WRITEBACK_DATA {REGION}; {copy(0x9000, 0x2004, 28)}", False),
        (f"WRITEBACK_DATA {REGION}; {copy(0x9000, 0x2004, 29)}", True),
        (f"{CASE} -> 1, 2; {COPY}; LABEL -> 3; {OTHER}", False),
        (f"COND_SWITCH true_successor_list=1 false_successor_list=2; {COPY}; {OTHER}", False),
        (f"COND_SWITCH true_successor_list=1,2; {COPY}; {OTHER}", True),
        (f"{CASE} -> 2, 3; {CASE} -> 4, 5; {COPY}; LABEL; LABEL; {OTHER}", True),
        (f"{COPY}; {CASE} load_address0_base=0x2000 -> 2; LABEL", True),
        (two_slots(16), False),
        (two_slots(8), True),
        ("WRITE_VALUE write_address_base=8 aw_size=3 reserved_92=2;" * 2, False),
        ("WRITE_VALUE write_address_base=8;" * 2, True),
    ],
)
def test_what_races(text, races):
    assert rules_of(text) == ["race"] * races
