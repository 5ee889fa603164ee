// Keyboard shortcuts for reviewers. views/page/shortcuts.templ lists them. No single key decides anything.

const list = document.getElementById("shortcuts");
const inUse = document.getElementById("use-shortcuts");
const switchedOff = "shortcuts off";
const goOn = "open the next request";

function moveBy(step) {
  const rows = [...document.querySelectorAll("[data-row]")];
  const at = rows.findIndex((row) => row.closest("li, section").contains(document.activeElement));
  const row = rows[Math.max(0, Math.min(at + step, rows.length - 1))];
  row?.focus({ preventScroll: true });
  row?.closest("li, section").scrollIntoView({ block: "nearest" });
}

// use follows a link and opens a fold, but only moves to a button or a box.
function use(element) {
  const fold = element.matches("summary") ? element.parentElement : null;
  if (fold) {
    fold.open = true;
    fold.querySelector("textarea").focus();
  } else if (element.matches("a")) {
    element.click();
  } else {
    element.focus();
  }
}

const actions = {
  "?": () => list.showModal(),
  "/": () => document.querySelector("input[type=search]")?.focus(),
  j: () => moveBy(1),
  k: () => moveBy(-1),
  x: () => document.activeElement.closest(".pickable")?.querySelector("[data-row]")?.click(),
};

function onKey(event) {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  const sending = "sending" in document.body.dataset;
  if (!inUse.checked || list.open || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (sending && key === "n") {
    // Leaving now could cancel the decision that is on its way. The page that answers it goes on instead.
    event.preventDefault();
    sessionStorage.setItem(goOn, document.getElementById("request")?.dataset.request);
  }
  if (typing || sending) return;
  const element = document.querySelector(`main [data-key="${CSS.escape(key)}"]`) ?? document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!element && !actions[key]) return;
  event.preventDefault();
  element ? use(element) : actions[key]();
}

inUse.checked = !localStorage.getItem(switchedOff);
inUse.addEventListener("change", () => (inUse.checked ? localStorage.removeItem(switchedOff) : localStorage.setItem(switchedOff, "yes")));
document.addEventListener("keydown", onKey);
document.getElementById("show-shortcuts").addEventListener("click", actions["?"]);
for (const element of document.querySelectorAll("[data-needs-script]")) element.hidden = false;

const wasDecided = sessionStorage.getItem(goOn) === document.getElementById("request")?.dataset.request;
sessionStorage.removeItem(goOn);
if (wasDecided && !document.getElementById("refused")) document.getElementById("next")?.click();
