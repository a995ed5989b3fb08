// Shows what the fragment names, and keeps the fragment in step with what is chosen.

let choice, explorer;
let showing = Promise.resolve(); // one change at a time

function openTask(frame) {
  const task = JSON.parse($("task-data").textContent);
  const choose = (context) => go({ ...choice, context, finding: undefined });
  const graph = makeGraph(frame, task.boxes, choose);
  $("zoom-in").addEventListener("click", () => graph.zoom(1.25));
  $("zoom-out").addEventListener("click", () => graph.zoom(0.8));
  $("fit").addEventListener("click", graph.fit);
  $("find").addEventListener("submit", (event) => {
    event.preventDefault();
    const found = search(task, $("search").value.trim().toLowerCase(), choice.context);
    if (found !== undefined) choose(found);
  });
  return { frame, task, graph };
}

function show(asked) {
  showing = showing.then(async () => {
    const next = complete(asked);
    if (choice && format(choice) === format(next)) return;
    await showPanels(next);
    choice = next;
    markChosenLinks(choice);
    if (!$("graph")) return;
    if (explorer?.frame !== $("graph")) explorer = openTask($("graph"));
    showContext(explorer.task, choice, explorer.graph.select(choice.context));
  });
  return showing;
}

function go(asked) {
  location.hash = format(complete(asked));
  return show(asked);
}

// What a link leads to: a context, or else the first panel that has something.
function targetOf(asked) {
  if (asked.context !== undefined && $("context")) return $("context");
  return KINDS.map((kind) => $(`${kind}-panel`)).find((panel) => panel.firstElementChild);
}

document.addEventListener("click", async (event) => {
  if (event.target.matches(".copy button")) return copySummary(event.target.parentElement);
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const asked = parse(link.hash);
  await go(asked);
  bringIntoView(targetOf(asked));
  if (!link.isConnected) (targetOf(asked).querySelector("a") ?? targetOf(asked)).focus({ preventScroll: true });
});
addEventListener("hashchange", () => show(parse(location.hash)));

if ($("grid")) setUpGrid();
show(parse(location.hash)).then(() => {
  const target = location.hash && targetOf({});
  if (target && performance.getEntriesByType("navigation")[0]?.type === "navigate") bringIntoView(target);
});
