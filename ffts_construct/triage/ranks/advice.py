"""What to do next, for each cause."""

from ffts_construct.triage.ranks.results import RankCause

NEXT_STEPS: dict[RankCause, str] = {
    "failed-first": "The waits are effects. Mend this failure: ffts explain on the same logs says "
    "why it happened.",
    "mismatch": "Find the branch or the data-dependent shape that makes the ranks differ, or a "
    "collective that one skipped. HCCL_ENTRY_LOG_ENABLE=1 logs every call.",
    "deadlock": "Make all ranks call these communicators' collectives in one order. "
    "HCCL_ENTRY_LOG_ENABLE=1 logs the order.",
    "late": "See what it did meanwhile, such as loading data, compiling or saving a checkpoint. "
    "If that may take so long, raise HCCL_EXEC_TIMEOUT on every rank.",
    "link": "The logs do not say which end is at fault. Check both ports and the switch between, "
    "with hccn_tool -i DEVICE -link -g and -stat -g.",
    "exited": "The reason is not in these logs. Read that process's console, and dmesg on its host "
    "for the out-of-memory killer; if it still runs, check the host's network.",
    "never-entered": "It was alive, in host code or in a kernel. If it still runs, py-spy dump "
    "shows where; else read its console for the last step that it began.",
    "silent": "Read its console for an exception or an exit; if it still runs, py-spy dump shows "
    "where it is. A rank that the launcher killed looks the same, so do not drain a host on this.",
    "no-log": "Fetch the run/ and debug/ logs of the missing ranks, and run this again. A missing "
    "log does not show that a rank crashed.",
    "behind": "Look at why they are stuck in the earlier operator: HCCL_DIAGNOSE_ENABLE=1 names "
    "the peer, and hccn_tool checks the link to it.",
    "undecided": "Rerun with HCCL_ENTRY_LOG_ENABLE=1, which logs every call, and "
    "HCCL_DIAGNOSE_ENABLE=1, which names each wait's peer; and check the links with hccn_tool.",
}
AFTER_A_KILL = (
    "Let every rank report before it is killed: give all the same HCCL_EXEC_TIMEOUT, keep the "
    "watchdog's timeout above it, and leave the heartbeat on "
    "(HCCL_DFS_CONFIG=cluster_heartbeat:on). HCCL_ENTRY_LOG_ENABLE=1 shows each rank's last call."
)
AFTER_A_MIX = "Give the logs of one run alone. ASCEND_PROCESS_LOG_PATH gives each run a directory."
