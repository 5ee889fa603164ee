// Small conveniences. Every page works without them.
"use strict";

function addCopyButtons(root) {
  for (const source of root.querySelectorAll(".usage pre, [data-copy]")) {
    if (!navigator.clipboard || source.parentElement.classList.contains("copyable")) continue;
    const wrapper = document.createElement(source.tagName === "PRE" ? "div" : "span");
    const button = Object.assign(document.createElement("button"), { type: "button", className: "copy", textContent: "Copy" });
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy"), 1500);
    });
    wrapper.className = "copyable";
    source.replaceWith(wrapper);
    wrapper.append(source, button);
  }
}

// A log follows its newest line until the reader scrolls up.
const scrolledUp = new WeakSet();
document.addEventListener("scroll", ({ target }) => {
  if (!target.classList?.contains("log")) return;
  const atEnd = target.scrollHeight - target.scrollTop - target.clientHeight < 24;
  atEnd ? scrolledUp.delete(target) : scrolledUp.add(target);
}, true);

htmx.onLoad(() => {
  addCopyButtons(document);
  for (const log of document.querySelectorAll(".log")) {
    if (!scrolledUp.has(log)) log.scrollTop = log.scrollHeight;
  }
});

// Checking as one types replaces a field's message, so keep the field's own state in step.
document.addEventListener("htmx:oobAfterSwap", ({ detail }) => {
  const message = document.getElementById(detail.target.id);
  const control = message?.closest(".field")?.querySelector("[aria-describedby]");
  control?.setAttribute("aria-invalid", String(message.textContent.trim() !== ""));
});

document.querySelector('[aria-invalid="true"]')?.focus();
