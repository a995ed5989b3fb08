// One context: what it does, its neighbours, and its fields beside its bytes.

const MOST_LINKS = 300;

function bytesOf(task, id, index) {
  task.memory ??= atob(task.bytes);
  const isMissing = (at) => (task.missing[id] >>> (at >> 2)) & 1;
  return Array.from({ length: 128 }, (_, at) => (isMissing(at) ? null : task.memory.charCodeAt(index * 128 + at)));
}

// For each of a field's values, the positions of its bits, the least significant first.
function bitsOf(field) {
  const ofItem = (item) =>
    field.spans.flatMap(([offset, bits]) => Array.from({ length: bits }, (_, i) => offset + item * bits + i));
  return Array.from({ length: field.count }, (_, item) => ofItem(item));
}

const offsetsOf = (field) => [...new Set(bitsOf(field).flat().map((bit) => bit >> 3))].sort((a, b) => a - b);

function valueText(field, bytes) {
  const texts = bitsOf(field).map((bits) => {
    if (bits.some((bit) => bytes[bit >> 3] === null)) return "?";
    const value = bits.reduceRight((sum, bit) => sum * 2n + BigInt((bytes[bit >> 3] >> (bit & 7)) & 1), 0n);
    if (value in field.values) return `${value} (${field.values[value]})`;
    return value > 0xffffn || field.name.endsWith("header") ? `0x${value.toString(16)}` : `${value}`;
  });
  return texts.join(", ").replace(/(, 0)+$/, ", 0…");
}

function markBytes(name, offsets) {
  $("bytes").querySelectorAll("span").forEach((cell, at) => cell.classList.toggle(name, offsets.includes(at)));
}

function pointAtField(field, bytes) {
  const bits = new Set(bitsOf(field).flat());
  const offsets = offsetsOf(field);
  const binary = (at) => [7, 6, 5, 4, 3, 2, 1, 0].map((bit) =>
    element(bits.has(at * 8 + bit) ? "mark" : "span", bytes[at] === null ? "?" : `${(bytes[at] >> bit) & 1}`));
  const parts = bits.size % 8 ? offsets.slice(0, 2).map((at) => element("code", ` byte ${at}: `, ...binary(at))) : [];
  markBytes("marked", offsets);
  $("bits").replaceChildren(`${field.name}: ${field.meaning}`, ...parts);
}

function showNeighbours(part, label, choice, pairs) {
  const links = pairs.slice(0, MOST_LINKS).flatMap(([context, kind]) => {
    const link = element("a", kind === "successor" ? `${context}` : `${context} (${kind})`);
    link.href = format({ ...choice, context, finding: undefined });
    link.className = "chip";
    return [link, " "];
  });
  const rest = pairs.length > MOST_LINKS ? `and ${pairs.length - MOST_LINKS} more` : "";
  $(part).replaceChildren(`${label}: `, ...links, pairs.length ? rest : "none known");
}

function showBytes(bytes) {
  bytes.forEach((byte, at) => {
    if (at % 16 === 0) $("bytes").append(element("i", `${at}`));
    $("bytes").append(element("span", byte === null ? "??" : byte.toString(16).padStart(2, "0")));
  });
}

function showFields(fields, bytes, faulty) {
  for (const field of fields) {
    const text = valueText(field, bytes);
    const row = element("tr", element("th", field.name), element("td", text));
    row.tabIndex = 0;
    row.classList.toggle("zero", /^0(, 0…)?$/.test(text));
    row.classList.toggle("faulty", faulty.includes(field));
    row.addEventListener("mouseenter", () => pointAtField(field, bytes));
    row.addEventListener("focus", () => pointAtField(field, bytes));
    $("fields").append(row);
  }
}

function showContext(task, choice, isDrawn) {
  const id = choice.context;
  const index = task.ids.indexOf(id);
  const absent = task.total !== null && id >= task.total ? "The task has no such context." : "It was not dumped.";
  $("chosen").textContent = `Context ${id}${isDrawn ? "" : " (not drawn)"}`;
  $("does").textContent = index < 0 ? absent : task.texts[index];
  const into = task.edges.filter(([, target]) => target === id).map(([source, , kind]) => [source, kind]);
  const outOf = task.edges.filter(([source]) => source === id).map(([, target, kind]) => [target, kind]);
  showNeighbours("predecessors", "Predecessors", choice, into);
  showNeighbours("successors", "Successors", choice, outOf);
  for (const part of ["fields", "bytes", "bits"]) $(part).replaceChildren();
  if (index < 0) return;

  const [names, otherBytes, [first]] = task.findings[choice.finding] ?? [[], [], []];
  const fields = layouts[task.layouts[index]];
  const faulty = fields.filter((field) => field.names.some((name) => names.includes(name)));
  const bytes = bytesOf(task, id, index);
  showBytes(bytes);
  showFields(fields, bytes, faulty);
  markBytes("faulty", faulty.flatMap(offsetsOf));
  if (id === first && otherBytes.length) {
    markBytes("overrun", otherBytes);
    $("bits").append(`Bytes ${otherBytes[0]} to ${otherBytes.at(-1)} are at fault too, outside those fields.`);
  }
}
