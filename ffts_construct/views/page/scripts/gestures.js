// The mouse, fingers and keys, over a graph.

function listenForGestures(frame, { pan, zoom, fit, reveal, chooseAt }) {
  let dragged = 0;
  frame.addEventListener("pointerdown", () => (dragged = 0));
  frame.addEventListener("pointermove", (event) => {
    if (!event.buttons || event.pointerType === "touch") return;
    dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    pan(event.movementX, event.movementY);
  });
  frame.addEventListener("click", (event) => dragged > 4 || chooseAt(event.target));

  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(event.deltaY > 0 ? 1 / 1.15 : 1.15);
  }, { passive: false });

  let before;
  const pinch = ([a, b]) => ({
    x: (a.clientX + b.clientX) / 2,
    y: (a.clientY + b.clientY) / 2,
    spread: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1,
  });
  frame.addEventListener("touchstart", ({ touches }) => (before = touches.length === 2 && pinch(touches)), { passive: true });
  frame.addEventListener("touchmove", (event) => {
    if (!before || event.touches.length !== 2 || !event.cancelable) return;
    event.preventDefault();
    const now = pinch(event.touches);
    pan(now.x - before.x, now.y - before.y);
    zoom(now.spread / before.spread);
    before = now;
  }, { passive: false });

  const keys = {
    ArrowLeft: () => pan(60, 0),
    ArrowRight: () => pan(-60, 0),
    ArrowUp: () => pan(0, 60),
    ArrowDown: () => pan(0, -60),
    "+": () => zoom(1.25),
    "=": () => zoom(1.25),
    "-": () => zoom(0.8),
    0: fit,
    Enter: chooseAt,
    " ": chooseAt,
  };
  frame.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key](event.target);
  });
  frame.addEventListener("keyup", ({ key, target }) => key === "Tab" && target.matches(".node") && reveal(target));
}
