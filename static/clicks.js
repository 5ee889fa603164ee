// Clicks that were not meant: the second of a double click, and one on a button that has only just arrived.

// While a form is on its way, no other is sent. The browser would drop the first answer, which may be the only one that
// shows a new token. If no page follows, as after Stop, the buttons work again a few seconds later.
const patience = 8000;
let release;
function stopSending() {
  clearTimeout(release);
  delete document.body.dataset.sending;
}
addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.getAttribute("method") !== "post") return;
  if ("sending" in document.body.dataset) return event.preventDefault();
  document.body.dataset.sending = "";
  release = setTimeout(stopSending, patience);
});
addEventListener("pageshow", stopSending);

// An update may put a button where the pointer rests, just as its owner clicks for what was there before.
// That click is dropped, and the page says so. Moving off the button, or pressing it again, works as usual.
let pointer = null;
let intruder = null;
let pointedAt = null;
const buttonAtPointer = () => (pointer && document.elementFromPoint(pointer.x, pointer.y)?.closest(":is(#request, #bundle) form[method=post] button")) ?? null;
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
