// Swaps the rank, failure and task panels. Their HTML was escaped when the page was written.

const KINDS = ["rank", "failure", "task"];
const shown = { ...routes.opening };
const openingPanels = Object.fromEntries(KINDS.map((kind) => [kind, $(`${kind}-panel`).innerHTML]));
let unpacked;

function unpack() {
  const bytes = Uint8Array.from(atob($("packed").textContent), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

async function showPanels(choice) {
  for (const kind of KINDS) {
    const key = choice[kind]?.toString();
    if (key === shown[kind]) continue;
    let html = "";
    if (key !== undefined && key === routes.opening[kind]) html = openingPanels[kind];
    else if (key !== undefined) html = (await (unpacked ??= unpack()))[kind][key];
    $(`${kind}-panel`).innerHTML = html;
    shown[kind] = key;
  }
}

function markChosenLinks(choice) {
  for (const link of document.querySelectorAll("[aria-current]")) link.removeAttribute("aria-current");
  const lists = { rank: $("grid"), failure: $("failures"), task: $("tasks") };
  for (const [kind, list] of Object.entries(lists)) {
    list?.querySelector(`a[href="#${kind}=${choice[kind]}"]`)?.setAttribute("aria-current", "true");
  }
}
