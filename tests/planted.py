"""The example producers, the options that fit each, and what each of its faults must be called."""

ALL = ["copy", "wait", "record", "kernel", "reduce", "doorbell"]
WITH_STATE = {"operations": ["copy"], "record": True, "launches": 3}
OPTIONS = {
    "producer": {"operations": ALL},
    "lanes": WITH_STATE | {"shape": "list"},
    "streams": WITH_STATE | {"shape": "streams"},
}
FAULTS = {
    ("producer", "successors"): ("list-overflow", "27 successors: context 0"),
    ("producer", "predecessors"): ("in-degree-overflow", "256 predecessors: context"),
    ("producer", "join"): ("lost-order", "2 predecessors: edge 1 -> 2 is not enforced"),
    ("producer", "address"): ("wrong-value", "copy 0x100000000 0x20000000 1: operation 0"),
    ("producer", "carry"): ("wrong-value", "0x100000000: operation 0"),
    ("producer", "length"): ("wrong-value", "0x100000000: operation 0"),
    ("producer", "notify"): ("wrong-value", "wait 1024: operation 0 (wait 1024) is missing"),
    ("producer", "ready"): ("root-outside-ready", "2 operations: context 1: pred_cnt_init is 0"),
    ("producer", "missing"): ("missing-operation", " 1: operation 0"),
    ("producer", "header"): ("wrong-value", "moves 2147483648 bytes, not 4294967296"),
    ("producer", "doorbell"): ("wrong-value", "doorbell 0x2000000230 0x100000000: operation 0"),
    ("producer", "doubled"): ("repeated-operation", "copied twice"),
    ("producer", "crash"): ("crash", "27 successors: the producer crashed with signal 6"),
    ("producer", "hang"): ("hang", "27 successors: the producer hung"),
    ("producer", "flood"): ("flood", "27 successors: the producer flooded"),
    ("lanes", "ready"): ("bad-ready-count", "copy 0x10000000 0x20000000 1: the ready count is 8"),
    ("lanes", "lane"): ("count-below-in-degree", "9 operations: context 8"),
    ("lanes", "last"): ("missing-operation", "257 operations: operation 256"),
    ("lanes", "length"): ("wrong-value", "0x100000000: operation 0"),
    ("lanes", "wrap"): ("too-many-contexts", "65536 operations: "),
    ("lanes", "leftover"): ("id-out-of-range", "launch 2, copy"),
    ("streams", "relay"): ("lost-order", "a relay: the order of operation"),
    ("streams", "syncs"): ("lost-order", "predecessors: the order of operation"),
    ("streams", "successors"): ("list-overflow", "27 successors"),
    ("streams", "predecessors"): ("in-degree-overflow", "256 predecessors"),
    ("streams", "stream"): ("root-outside-ready", "pred_cnt_init is 0"),
    ("streams", "high"): ("wrong-value", "relaunch 2, copy 0x100000000"),
    ("streams", "refresh"): ("wrong-value", "relaunch 2, copy"),
    ("streams", "leftover"): ("cycle", "launch 2, copy"),
}
