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

// When the page updates, what the reader has folded or unfolded stays so, and a log follows its
// newest line until they scroll up.
const unfolded = new Map();
const scrolledTo = new Map();
const keyOf = (element) => element.closest("[data-keep]").dataset.keep;
document.addEventListener("click", ({ target }) => {
  const fold = target.closest("[data-keep] > summary")?.parentElement;
  if (fold) unfolded.set(keyOf(fold), !fold.open);
});
document.addEventListener("scroll", ({ target }) => {
  if (!target.classList?.contains("log")) return;
  const atEnd = target.scrollHeight - target.scrollTop - target.clientHeight < 24;
  atEnd ? scrolledTo.delete(keyOf(target)) : scrolledTo.set(keyOf(target), target.scrollTop);
}, true);

const restored = new WeakSet();
function restoreView() {
  for (const fold of document.querySelectorAll("[data-keep]")) {
    const log = fold.querySelector(".log");
    if (!restored.has(fold)) fold.open = unfolded.get(keyOf(fold)) ?? fold.open;
    if (log && !(restored.has(fold) && scrolledTo.has(keyOf(fold)))) log.scrollTop = scrolledTo.get(keyOf(fold)) ?? log.scrollHeight;
    restored.add(fold);
  }
}

let waitingFor = document.getElementById("waiting-for")?.textContent;
htmx.onLoad(() => {
  addCopyButtons();
  countOn();
  restoreView();
  const now = document.getElementById("waiting-for")?.textContent;
  if (now !== waitingFor) announce((waitingFor = now));
});

// A page that polls says when it may be out of date. An aborted call has no status either, but is no fault.
document.addEventListener("htmx:sendError", () => (document.getElementById("offline").hidden = false));
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status) document.getElementById("offline").hidden = detail.xhr.status < 500;
});

// Opening a fold that asks for a reason moves into its box, so that what is typed next goes there.
document.addEventListener("click", ({ target }) => {
  const fold = target.closest("#options .fold > summary")?.parentElement;
  if (fold && !fold.open) setTimeout(() => fold.querySelector("textarea")?.focus());
});

// An update may put a button where the pointer rests, just as its owner clicks for what was there before.
// That click is dropped, and the page says so. Moving off the button, or pressing it again, works as usual.
let pointer = null;
let intruder = null;
let pointedAt = null;
const buttonAtPointer = () => (pointer && document.elementFromPoint(pointer.x, pointer.y)?.closest("#request form[method=post] button")) ?? null;
document.addEventListener("pointermove", ({ clientX, clientY, pointerType }) => {
  pointer = pointerType === "touch" ? null : { x: clientX, y: clientY };
  if (intruder && buttonAtPointer()?.id !== intruder.id) intruder = null;
});
document.addEventListener("htmx:beforeSwap", () => (pointedAt = buttonAtPointer()?.id));
document.addEventListener("htmx:afterSwap", () => {
  const id = buttonAtPointer()?.id;
  if (id && id !== pointedAt) intruder = { id, warnedAt: null };
});
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const byPointer = event.detail > 0;
  if (!intruder || !byPointer || button?.id !== intruder.id) return;
  const isSecondPress = intruder.warnedAt !== null && event.timeStamp - intruder.warnedAt > 600;
  if (isSecondPress) return;
  event.preventDefault();
  if (intruder.warnedAt !== null) return;
  intruder.warnedAt = event.timeStamp;
  const warning = "The page changed under your pointer, so that click did nothing. Press the button again if you mean it.";
  button.after(Object.assign(document.createElement("p"), { id: "moved", className: "small", textContent: warning }));
  announce(warning);
}, true);

// Ctrl or Command with Enter sends a form from a box in which Enter starts a new line.
document.addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey) && target.tagName === "TEXTAREA") target.form.requestSubmit();
});
