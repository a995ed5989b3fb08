"use strict";
const $ = (id) => document.getElementById(id);
const { layouts, tasks } = JSON.parse($("data").textContent);
const sections = document.querySelectorAll(".task");
let task, svg, view, current, dragged;

// Text from the input only ever becomes text nodes.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function showTask(index) {
  sections.forEach((section, i) => (section.hidden = i !== index));
  task = tasks[index];
  task.memory ??= atob(task.bytes);
  svg = sections[index].querySelector("svg");
  task.whole ??= svg.getAttribute("viewBox").split(" ").map(Number);
  fit();
  choose(task.first);
}

function byteAt(id, index, at) {
  return (task.missing[id] >>> (at >> 2)) & 1 ? null : task.memory.charCodeAt(index * 128 + at);
}

// The positions of one value's bits, the least significant first.
const bitsOf = (field, item) =>
  field.spans.flatMap(([offset, bits]) => Array.from({ length: bits }, (_, i) => offset + item * bits + i));
const items = (field) => Array.from({ length: field.count }, (_, item) => bitsOf(field, item));

function valueText(field, bytes) {
  const texts = items(field).map((bits) => {
    if (bits.some((bit) => bytes[bit >> 3] === null)) return "?";
    const value = bits.reduceRight((sum, bit) => sum * 2n + BigInt((bytes[bit >> 3] >> (bit & 7)) & 1), 0n);
    if (value in field.values) return `${value} (${field.values[value]})`;
    return value > 0xffffn || field.name.endsWith("header") ? `0x${value.toString(16)}` : `${value}`;
  });
  return texts.join(", ").replace(/(, 0)+$/, ", 0…");
}

function markBits(field, bytes) {
  const bits = new Set(items(field).flat());
  const touched = [...new Set([...bits].map((bit) => bit >> 3))].sort((a, b) => a - b);
  $("bytes").querySelectorAll("span").forEach((cell, at) => cell.classList.toggle("marked", touched.includes(at)));
  const binary = (at) => [7, 6, 5, 4, 3, 2, 1, 0].map((bit) =>
    element(bits.has(at * 8 + bit) ? "mark" : "span", bytes[at] === null ? "?" : `${(bytes[at] >> bit) & 1}`));
  const rows = touched.slice(0, 8).map((at) => element("code", `\nbyte ${`${at}`.padEnd(4)}`, ...binary(at)));
  $("bits").replaceChildren(field.meaning, ...rows);
}

function choose(id) {
  const index = task.ids.indexOf(id);
  const box = Object.keys(task.folded).find((first) => task.folded[first].includes(id)) ?? id;
  const node = svg.querySelector(`.node[id$="c${box}"]`);
  current = id;
  svg.querySelector(".chosen")?.classList.remove("chosen");
  node?.classList.add("chosen");
  $("chosen").textContent = `Context ${id}${node ? "" : " (not drawn)"}`;
  $("does").textContent = index < 0 ? "The dump does not have it." : task.texts[index];
  for (const part of ["fields", "bytes", "bits"]) $(part).replaceChildren();
  if (index < 0) return node;
  const bytes = Array.from({ length: 128 }, (_, at) => byteAt(id, index, at));
  bytes.forEach((byte, at) => {
    if (at % 8 === 0) $("bytes").append(element("i", `${at}`));
    $("bytes").append(element("span", byte === null ? "??" : byte.toString(16).padStart(2, "0")));
  });
  for (const field of layouts[task.layouts[index]]) {
    const text = valueText(field, bytes);
    const row = element("tr", element("th", field.name), element("td", text));
    row.tabIndex = 0;
    row.classList.toggle("zero", /^0(, 0…)?$/.test(text));
    row.onmouseenter = row.onfocus = () => markBits(field, bytes);
    $("fields").append(row);
  }
  return node;
}

function setView(...box) {
  view = box;
  svg.setAttribute("viewBox", box.join(" "));
}

function fit() {
  const [x, y, width, height] = task.whole;
  setView(x, y, width, height);
  zoom(Math.max(1, Math.min(svg.clientWidth / width, svg.clientHeight / height) / 1.5));
}

const pointAt = (x, y) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM().inverse());

function zoom(by, { x, y } = { x: view[0] + view[2] / 2, y: view[1] + view[3] / 2 }) {
  setView(x - (x - view[0]) * by, y - (y - view[1]) * by, view[2] * by, view[3] * by);
}

function pan(dx, dy) {
  const scale = svg.getScreenCTM().a;
  setView(view[0] - dx / scale, view[1] - dy / scale, view[2], view[3]);
}

function reveal(node) {
  if (!node) return;
  zoom(Math.min(1, svg.getScreenCTM().a));
  const [ours, all] = [node.getBoundingClientRect(), svg.getBoundingClientRect()];
  const isInside = ours.left >= all.left && ours.right <= all.right && ours.top >= all.top && ours.bottom <= all.bottom;
  if (!isInside) pan(all.x + all.width / 2 - ours.x - ours.width / 2, all.y + all.height / 2 - ours.y - ours.height / 2);
}

function search(query) {
  const matches = /^\d+$/.test(query) && task.ids.includes(+query)
    ? [+query]
    : task.ids.filter((_, index) => task.texts[index].toLowerCase().includes(query));
  const next = matches.find((id) => id > current) ?? matches[0];
  $("found").textContent = matches.length ? `Match ${matches.indexOf(next) + 1} of ${matches.length}` : "No match";
  if (matches.length) reveal(choose(next));
}

const KEYS = {
  ArrowLeft: () => pan(60, 0), ArrowRight: () => pan(-60, 0), ArrowUp: () => pan(0, 60), ArrowDown: () => pan(0, -60),
  "+": () => zoom(0.8), "=": () => zoom(0.8), "-": () => zoom(1.25), 0: fit,
  Enter: (event) => chooseNode(event.target), " ": (event) => chooseNode(event.target),
};

function chooseNode(target) {
  const node = target.closest(".node");
  if (node) choose(Number(node.id.split("c")[1]));
}

for (const graph of document.querySelectorAll(".graph")) {
  for (const node of graph.querySelectorAll(".node")) {
    node.setAttribute("tabindex", 0);
    node.setAttribute("role", "button");
  }
  graph.onpointerdown = () => (dragged = 0);
  graph.onpointermove = (event) => {
    if (!event.buttons) return;
    dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    pan(event.movementX, event.movementY);
  };
  graph.onclick = (event) => dragged > 4 || chooseNode(event.target);
  graph.onkeyup = (event) => event.key === "Tab" && reveal(event.target.closest(".node"));
  graph.onwheel = (event) => {
    event.preventDefault();
    zoom(event.deltaY > 0 ? 1.15 : 1 / 1.15, pointAt(event.clientX, event.clientY));
  };
  graph.onkeydown = (event) => {
    if (!(event.key in KEYS) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    KEYS[event.key](event);
  };
}
for (const link of document.querySelectorAll("[data-context]")) link.onclick = () => reveal(choose(+link.dataset.context));
$("task").onchange = (event) => showTask(event.target.selectedIndex);
$("search").onkeydown = (event) => event.key === "Enter" && search(event.target.value.trim().toLowerCase());
$("zoom-in").onclick = KEYS["+"];
$("zoom-out").onclick = KEYS["-"];
$("fit").onclick = fit;
if (tasks.length) showTask(0);
