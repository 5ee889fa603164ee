// Small conveniences. Every page works without them.
"use strict";

const announce = (text) => (document.getElementById("announcer").textContent = text);

// Where the clipboard is closed to scripts, as over plain HTTP, the button selects the text instead.
async function copy(source, button) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(source);
    button.textContent = "Selected";
  }
  announce(button.textContent);
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function addCopyButtons() {
  for (const source of document.querySelectorAll(":not(.copyable) > [data-copy]")) {
    const wrapper = document.createElement(source.tagName === "PRE" ? "div" : "span");
    const button = Object.assign(document.createElement("button"), { type: "button", className: "copy", textContent: "Copy" });
    if (source.dataset.copy) button.ariaLabel = `Copy ${source.dataset.copy}`;
    button.addEventListener("click", () => copy(source, button));
    wrapper.className = "copyable";
    source.replaceWith(wrapper);
    wrapper.append(source, button);
  }
}

// Ages go on counting, in the words of views/ui/time.templ.
const shownAt = new WeakMap();
function countOn() {
  for (const time of document.querySelectorAll("time[data-age]")) {
    if (!shownAt.has(time)) shownAt.set(time, Date.now());
    const minutes = (Number(time.dataset.age) + (Date.now() - shownAt.get(time)) / 1000) / 60;
    const [size, unit] = minutes < 60 ? [1, "minute"] : minutes < 2880 ? [60, "hour"] : [1440, "day"];
    const n = Math.floor(minutes / size);
    if (n > 0) time.textContent = `${n} ${unit}${n > 1 ? "s" : ""}${time.dataset.suffix}`;
  }
}
setInterval(countOn, 15000);

htmx.onLoad(() => {
  addCopyButtons();
  countOn();
});

// Opening a fold that asks for a reason moves into its box, so that what is typed next goes there.
document.addEventListener("click", ({ target }) => {
  const fold = target.closest("#options .fold > summary")?.parentElement;
  if (fold && !fold.open) setTimeout(() => fold.querySelector("textarea")?.focus());
});

// Someone who has no inbox, and so no keyboard shortcuts, can also be asked to approve several requests.
const selectAll = document.getElementById("select-all");
if (selectAll) {
  selectAll.hidden = false;
  selectAll.addEventListener("click", () => {
    for (const box of document.querySelectorAll("input[name=pick]")) box.checked = true;
  });
}

// Ctrl or Command with Enter sends a form from a box in which Enter starts a new line.
document.addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey) && target.tagName === "TEXTAREA") target.form.requestSubmit();
});
