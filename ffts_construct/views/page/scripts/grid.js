// The grid of ranks is one stop for Tab, however many cells it has. The arrow keys move within it.

function setUpGrid() {
  const cells = [...$("grid").querySelectorAll(".cell")];
  let stop = $("grid").querySelector(".named") ?? cells[0];
  for (const cell of cells) cell.tabIndex = cell === stop ? 0 : -1;

  function moveTo(cell) {
    if (!cell) return;
    stop.tabIndex = -1;
    stop = cell;
    cell.tabIndex = 0;
    cell.focus();
  }

  const moves = {
    ArrowLeft: (cell) => cells[cells.indexOf(cell) - 1],
    ArrowRight: (cell) => cells[cells.indexOf(cell) + 1],
    ArrowUp: (cell) => cell.parentElement.previousElementSibling?.querySelector(".cell"),
    ArrowDown: (cell) => cell.parentElement.nextElementSibling?.querySelector(".cell"),
    Home: () => cells[0],
    End: () => cells.at(-1),
  };
  $("grid").addEventListener("keydown", (event) => {
    if (!Object.hasOwn(moves, event.key) || event.altKey || event.metaKey) return;
    event.preventDefault();
    moveTo(moves[event.key](event.target));
  });

  $("find-rank").addEventListener("submit", (event) => {
    event.preventDefault();
    const query = event.target.querySelector("input").value.trim().replace(/^rank\s*/i, "");
    const cell = cells.find((each) => each.hash === `#rank=${query}`)
      ?? cells.find((each) => each.parentElement.firstElementChild.textContent === query);
    event.target.querySelector("[role=status]").textContent = cell ? "" : "No match";
    moveTo(cell);
    cell?.click();
  });
}
