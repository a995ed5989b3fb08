// Copies a summary for a bug report. Where the browser refuses, it is shown and selected.

async function copySummary(box) {
  const [text, status] = [box.querySelector("pre"), box.querySelector("[role=status]")];
  try {
    await navigator.clipboard.writeText(text.textContent);
    status.textContent = "Copied.";
  } catch {
    text.hidden = false;
    getSelection().selectAllChildren(text);
    status.textContent = "Press Ctrl+C to copy.";
  }
}
