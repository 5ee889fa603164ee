// The request form: its preview, its presets and rows, and a draft that outlives the page. The form works without this.
"use strict";

(() => {
  const page = document.getElementById("form-page");
  if (!page) {
    if (!document.querySelector("[autofocus]")) document.querySelector('[aria-invalid="true"]')?.focus();
    return;
  }
  const form = page.querySelector("form");

  // answers are what the form would send. The last of a name counts, since a ticked box follows a hidden one that says "false".
  const answers = () => Object.fromEntries(new FormData(form));

  const secretNames = () => [...form.querySelectorAll("[data-secret]")].map(({ name }) => name);

  // fill puts a value into the control of that name, and reports whether the form has one.
  function fill(name, value) {
    const controls = [...form.querySelectorAll(`[name="${CSS.escape(name)}"]`)];
    const boxes = controls.filter(({ type }) => type === "checkbox" || type === "radio");
    for (const box of boxes) box.checked = box.value === value;
    if (boxes.length === 0 && controls.length > 0 && controls[0].value !== value) controls[0].value = value;
    return controls.length > 0;
  }

  // Calls to the server go one at a time, so that none answers for fields that are gone. A move asks for new fields, as a
  // preset or another environment does. It remembers what has been edited since, because the server's answer lacks that.
  const typingPause = 250;
  const retryPause = 2000;
  const moves = [];
  let previewIsDue = false;
  let busy = false;
  let submitIsWaiting = false;
  let timer;

  function askForFields(values) {
    moves.push({ values, edited: new Set(), focused: document.activeElement.id });
    catchUp();
  }

  function catchUpIn(milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(catchUp, milliseconds);
  }

  async function catchUp() {
    if (busy) return;
    busy = true;
    try {
      while (moves.length > 0) await makeMove(moves[0]);
      if (submitIsWaiting) {
        submitIsWaiting = false;
        form.requestSubmit();
      } else if (previewIsDue) {
        await updatePreview();
      }
      showFault("");
      if (moves.length > 0 || previewIsDue) catchUpIn(moves.length > 0 ? 0 : typingPause);
    } catch (fault) {
      showFault(fault?.reason ?? "It will update by itself when Sutler can be reached.");
      previewIsDue = true;
      submitIsWaiting = false; // It must not go off by itself, minutes later.
      if (fault?.isLasting) moves.length = 0;
      else catchUpIn(retryPause);
    } finally {
      busy = false;
    }
  }

  function showFault(reason) {
    const note = document.getElementById("preview-fault");
    note.hidden = !reason;
    note.querySelector("span").textContent = reason;
  }

  const parse = (xhr) => new DOMParser().parseFromString(xhr.responseText, "text/html");

  // call goes through htmx, whose events show the banners for a lost connection and an ended session.
  async function call(method, values) {
    let reply;
    await htmx.ajax(method, form.getAttribute("action"), { source: page, values, handler: (_, { xhr }) => (reply = xhr) });
    return reply;
  }

  async function post(values) {
    let reply = await call("POST", { ...answers(), ...values });
    if (reply.status === 403 && (await renewToken())) reply = await call("POST", { ...answers(), ...values });
    if (reply.status < 300) return reply;
    if (reply.status === 401) throw { reason: "It will update by itself when you have signed in again." };
    throw { reason: parse(reply).querySelector("main p")?.textContent, isLasting: reply.status < 500 && reply.status !== 429 };
  }

  // After signing out and in again in another tab, the same person needs a new CSRF token.
  async function renewToken() {
    const fresh = parse(await call("GET", {})).getElementById("form-page");
    if (fresh?.dataset.reader !== page.dataset.reader) return false;
    fill("csrf", fresh.querySelector('[name="csrf"]').value);
    return true;
  }

  async function updatePreview() {
    previewIsDue = false;
    const reply = await post({ intent: "check" });
    if (moves.length > 0) return; // It is for fields that are about to be replaced.
    htmx.swap("#preview", reply.responseText, { swapStyle: "innerHTML" });
    for (const message of form.querySelectorAll(".problem")) {
      const control = document.getElementById(message.id.replace(/^problem/, "input"));
      control?.setAttribute("aria-invalid", String(message.textContent.trim() !== ""));
    }
  }

  async function makeMove(move) {
    const reply = await post(move.values);
    moves.shift();
    const sameFields = reply.status === 204;
    if (!sameFields) replaceFields(parse(reply), move);
    previewIsDue ||= sameFields || move.edited.size > 0;
    saveDraft();
  }

  function replaceFields(fresh, move) {
    const typed = answers();
    const { id, selectionStart, selectionEnd } = document.activeElement;
    const unfolded = [...form.querySelectorAll("details[data-keep][open]")].map((fold) => fold.dataset.keep);
    const suggested = fresh.querySelector("#fields [autofocus]");
    suggested?.removeAttribute("autofocus");

    document.getElementById("fields").replaceWith(fresh.getElementById("fields"));
    for (const part of ["preview", "problems"]) document.getElementById(part).replaceChildren(...fresh.getElementById(part).childNodes);
    for (const name of secretNames()) if (typed[name]) move.edited.add(name); // The server sends no secret back.
    for (const name of move.edited) if (name in typed) fill(name, typed[name]);
    for (const fold of form.querySelectorAll("details[data-keep]")) fold.open ||= unfolded.includes(fold.dataset.keep);

    // A button leads on to what it has made, unless the person has gone on elsewhere meanwhile.
    if (suggested && move.values.move && id === move.focused && move.edited.size === 0) return suggested.focus();
    const focused = document.getElementById(id);
    focused?.focus({ preventScroll: true });
    if (typeof selectionStart === "number") focused?.setSelectionRange?.(selectionStart, selectionEnd);
  }

  form.addEventListener("input", ({ target }) => {
    if (target.matches("[data-filter]")) return narrowSettings(target);
    for (const move of moves) move.edited.add(target.name);
    saveDraft({ submitted: false });
    previewIsDue = true;
    if (target.closest("#place, #target, [data-reshapes]")) askForFields({ intent: "preview" });
    else catchUpIn(typingPause);
  });

  form.addEventListener("click", (event) => {
    const button = event.target.closest('button[name="move"]');
    if (!button) return;
    event.preventDefault();
    const isRepeat = event.detail > 1 || moves.at(-1)?.values.move === button.value;
    if (!isRepeat) askForFields({ move: button.value });
  });

  // A submit waits for the moves before it, or it would go without the preset that was just chosen.
  form.addEventListener("submit", (event) => {
    if (moves.length > 0) {
      event.preventDefault();
      submitIsWaiting = true;
      return catchUp();
    }
    fill("refused", "false"); // Only the server knows that of this submit, and Back must not claim it.
    saveDraft({ submitted: true });
  });

  addEventListener("online", catchUp);
  addEventListener("pageshow", ({ persisted }) => {
    previewIsDue ||= persisted;
    if (persisted) catchUp();
  });

  // The draft is kept in this tab, for this person and this form. The tab's history remembers which draft belongs to this
  // visit, so Back, Forward and a reload bring it back by themselves. Opening the form afresh only offers it.
  const draftKey = `form ${page.dataset.reader} ${form.getAttribute("action")}`;
  const earlier = JSON.parse(sessionStorage.getItem(draftKey));
  const wasPosted = "posted" in page.dataset;
  const visit = history.state?.visit ?? (wasPosted ? earlier?.visit : null) ?? answers().nonce;
  const offer = document.getElementById("earlier-draft");
  let wasSubmitted = false;

  function saveDraft({ submitted = wasSubmitted } = {}) {
    const { csrf, layout, write_only, ...typed } = answers();
    for (const name of secretNames()) delete typed[name]; // The browser may write a draft to its disk.
    wasSubmitted = submitted;
    sessionStorage.setItem(draftKey, JSON.stringify({ visit, typed, submitted }));
  }

  // A value whose control is not there yet, such as that of an added row, waits in a hidden one for the new fields.
  function restoreDraft({ typed, submitted }) {
    wasSubmitted = submitted;
    for (const [name, value] of Object.entries(typed)) {
      if (fill(name, value)) continue;
      document.getElementById("fields").append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
    }
    askForFields({ intent: "preview", layout: "" });
  }

  offer.querySelector("button").addEventListener("click", () => {
    offer.hidden = true;
    restoreDraft(earlier);
  });

  // The browser must not fill in some controls from its own memory, which the preview would know nothing of. And on a page
  // that answers a post, replacing the state lets Back and a reload fetch the form instead of submitting it again.
  form.autocomplete = "off";
  history.replaceState({ visit }, "");
  if (wasPosted) saveDraft();
  else if (earlier?.visit === visit) restoreDraft(earlier);
  else offer.hidden = !earlier || earlier.submitted;

  // A link in the summary of problems goes into its field, which may be folded or filtered away.
  document.getElementById("problems").addEventListener("click", (event) => {
    const target = document.getElementById(event.target.closest('a[href^="#"]')?.hash.slice(1));
    if (!target) return;
    event.preventDefault();
    for (let around = target.parentElement; around !== form; around = around.parentElement) {
      around.hidden = false;
      if (around.matches("details")) around.open = true;
    }
    if (target.matches(".problem")) target.tabIndex = -1;
    target.scrollIntoView({ block: "center" });
    target.focus({ preventScroll: true });
  });

  // A long list of settings is narrowed to those that hold every word.
  function narrowSettings(filter) {
    const words = filter.value.toLowerCase().replaceAll("_", " ").split(/\s+/);
    for (const field of filter.parentElement.querySelectorAll(":scope > .field")) {
      field.hidden = !words.every((word) => field.textContent.toLowerCase().includes(word));
    }
  }
})();
