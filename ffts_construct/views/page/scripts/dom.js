// Helpers, and the data that every part reads.

const $ = (id) => document.getElementById(id);
const { routes, layouts } = JSON.parse($("data").textContent);

// Text from the input only ever becomes text nodes.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// Scrolls only if the top of the target is out of sight.
function bringIntoView(target) {
  const { top } = target.getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.7) target.scrollIntoView();
}
