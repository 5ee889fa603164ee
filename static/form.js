// The request form. It works without this.
"use strict";

// Checking as one types replaces a field's message, so keep the field's own state in step.
document.addEventListener("htmx:oobAfterSwap", ({ detail }) => {
  const message = document.getElementById(detail.target.id);
  const control = message?.matches(".problem") ? document.getElementById(message.id.replace(/^problem/, "input")) : null;
  control?.setAttribute("aria-invalid", String(message.textContent.trim() !== ""));
});

// A long list of settings is narrowed to those that hold every word.
document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-filter]")) return;
  const words = target.value.toLowerCase().replaceAll("_", " ").split(/\s+/);
  for (const field of target.parentElement.querySelectorAll(":scope > .field")) {
    field.hidden = !words.every((word) => field.textContent.toLowerCase().includes(word));
  }
});

document.querySelector('[aria-invalid="true"]')?.focus();
