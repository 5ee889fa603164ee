// Parts of a page that update themselves, and what they must not disturb.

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

// htmx gives the focus back to an element that has an ID. This does so for links and for the summaries of folds.
function selectorFor(element) {
  if (element?.matches("[data-keep] > summary")) return `[data-keep="${CSS.escape(keyOf(element))}"] > summary`;
  if (element?.matches("[data-keep] .log")) return `[data-keep="${CSS.escape(keyOf(element))}"] .log`;
  if (element?.matches("a[data-row]")) return `a[data-row="${CSS.escape(element.dataset.row)}"]`;
  if (element?.matches("a[href]")) return `main a[href="${CSS.escape(element.getAttribute("href"))}"]`;
  return null;
}
let focused = null;
document.addEventListener("htmx:beforeSwap", () => (focused = selectorFor(document.activeElement)));
document.addEventListener("htmx:afterSwap", () => {
  restoreView();
  if (focused && document.activeElement === document.body) document.querySelector(focused)?.focus({ preventScroll: true });
});

let waitingFor = document.getElementById("waiting-for")?.textContent;
htmx.onLoad(() => {
  restoreView();
  const now = document.getElementById("waiting-for")?.textContent;
  if (now !== waitingFor) announce((waitingFor = now));
});

// A tab that nobody looks at does not poll, and catches up when it comes back into view.
document.addEventListener("htmx:beforeRequest", (event) => {
  if (document.hidden && event.target.matches("[data-live]")) event.preventDefault();
});
document.addEventListener("visibilitychange", () => {
  for (const part of document.querySelectorAll("[data-live]")) htmx.trigger(part, "look");
});

// A page that polls says when it may be out of date. An aborted call has no status either, but is no fault.
document.addEventListener("htmx:sendError", () => (document.getElementById("offline").hidden = false));
document.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
  if (!xhr.status) return;
  document.getElementById("offline").hidden = xhr.status < 500;
  document.getElementById("signed-out").hidden = xhr.status !== 401;
});
