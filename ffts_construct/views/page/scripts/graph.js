// Pans and zooms a task's graph. The wheel and one finger are left to scroll the page.

const LEGIBLE = 1.25; // pixels to a point, which makes the labels about 14 pixels high

function makeGraph(frame, boxes, onChoose) {
  const svg = frame.querySelector("svg");
  const [, , width, height] = svg.getAttribute("viewBox").split(" ").map(Number);
  const view = { x: width / 2, y: height / 2, scale: LEGIBLE };
  const nodes = new Map([...svg.querySelectorAll(".node")].map((node) => [+node.id.split("c")[1], node]));
  frame.style.height = `min(70vh, ${Math.max(height * LEGIBLE, 240)}px)`;

  function draw() {
    const [across, down] = [frame.clientWidth / view.scale, frame.clientHeight / view.scale];
    const within = (centre, seen, whole) =>
      seen >= whole ? whole / 2 : Math.min(Math.max(centre, seen / 2), whole - seen / 2);
    view.x = within(view.x, across, width);
    view.y = within(view.y, down, height);
    svg.setAttribute("viewBox", [view.x - across / 2, view.y - down / 2, across, down].join(" "));
  }

  function pan(dx, dy) {
    view.x -= dx / view.scale;
    view.y -= dy / view.scale;
    draw();
  }

  const fitting = () => Math.min(frame.clientWidth / width, frame.clientHeight / height);

  function zoomTo(scale) {
    view.scale = Math.min(Math.max(scale, Math.min(fitting(), 1) / 2), 5);
    draw();
  }

  const zoom = (by) => zoomTo(view.scale * by);
  const fit = () => zoomTo(Math.min(fitting(), LEGIBLE));

  function reveal(node) {
    if (view.scale < 1) zoomTo(LEGIBLE);
    const [box, all] = [node.getBoundingClientRect(), frame.getBoundingClientRect()];
    if (box.left >= all.left && box.right <= all.right && box.top >= all.top && box.bottom <= all.bottom) return;
    pan(all.x + all.width / 2 - box.x - box.width / 2, all.y + all.height / 2 - box.y - box.height / 2);
  }

  let pointedAt; // a box that was just clicked is in sight, and must not move
  function chooseAt(target) {
    pointedAt = target.closest(".node");
    if (pointedAt) onChoose(+pointedAt.id.split("c")[1]);
  }

  // Says whether the context is drawn.
  function select(id) {
    const node = nodes.get(+Object.keys(boxes).find((first) => boxes[first].includes(id)));
    svg.querySelector(".chosen")?.classList.remove("chosen");
    node?.classList.add("chosen");
    if (node && node !== pointedAt) reveal(node);
    pointedAt = undefined;
    return Boolean(node);
  }

  for (const node of nodes.values()) {
    node.setAttribute("tabindex", 0);
    node.setAttribute("role", "button");
  }
  listenForGestures(frame, { pan, zoom, fit, reveal, chooseAt });
  new ResizeObserver(() => frame.isConnected && draw()).observe(frame);
  draw();
  return { zoom, fit, select };
}
