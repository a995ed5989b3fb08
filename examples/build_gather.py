"""Builds a gather from 30 peers: more successors than one context's list holds."""

from pathlib import Path

from ffts_construct import Builder, check, encode

PEERS, CHUNK = 30, 1 << 20

builder = Builder()
start = builder.label(name="start")
done = builder.record(0x1E0A_1000_0088, name="done")
for peer in range(PEERS):
    ready = builder.wait(notify_id=peer, after=start)
    source, destination = 0x12C1_0000_0000 + (peer << 32), 0x12C0_C000_0000 + peer * CHUNK
    done.after(builder.copy(source, destination, CHUNK, after=ready))

task = builder.build()
Path("gather.bin").write_bytes(task.to_bytes())
Path("gather.sqe").write_bytes(encode([task.sqe]))
print(f"{task.total} contexts, {len(check(task).findings)} findings; done is context {done.id}")
