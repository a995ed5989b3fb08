// Finds contexts by id, by an address that they touch, or by what they do.

const VERBS = { read: "reads", write: "writes", reduce: "reduces into", prefetch: "prefetches", invalidate: "invalidates", writeback: "writes back" };

function touches([, , start, length, repeats], address) {
  let offset = address - BigInt(start);
  if (offset < 0n) return false;
  const strides = repeats.filter(([, stride]) => stride > 0).sort((a, b) => b[1] - a[1]);
  for (const [count, stride] of strides.map((pair) => pair.map(BigInt))) {
    const steps = offset / stride;
    offset -= (steps < count ? steps : count - 1n) * stride;
  }
  return offset < BigInt(length);
}

// A map from each context that matches to why it does.
function matchesOf(task, query) {
  const id = /^\d+$/.test(query) ? +query : undefined;
  if (id < task.total || task.ids.includes(id) || id in task.boxes) return new Map([[id, ""]]);
  const found = new Map(task.ids.filter((_, index) => task.texts[index].toLowerCase().includes(query)).map((id) => [id, ""]));
  if (/^(0x[\da-f]+|[\da-f]{8,})$/.test(query)) {
    const address = BigInt(query.startsWith("0x") ? query : `0x${query}`);
    for (const range of task.ranges.filter((each) => touches(each, address))) {
      found.set(range[0], `: context ${range[0]} ${VERBS[range[1]]} that address`);
    }
  }
  return found;
}

// Gives the next match after the current context, if there is one.
function search(task, query, current) {
  const matches = query ? matchesOf(task, query) : new Map();
  const ids = [...matches.keys()].sort((a, b) => a - b);
  const next = ids.find((id) => id > current) ?? ids[0];
  $("found").textContent = ids.length ? `Match ${ids.indexOf(next) + 1} of ${ids.length}${matches.get(next)}` : "No match";
  return next;
}
