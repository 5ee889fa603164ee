// A half-written comment or reason outlives Back, a reload and an update. It is kept in this tab, for this person and this request.

const page = document.getElementById("request");
const key = page && `drafts ${page.dataset.reader} ${page.dataset.request}`;
const read = () => JSON.parse(sessionStorage.getItem(key) ?? "{}");
const write = (drafts) => sessionStorage.setItem(key, JSON.stringify(drafts));
const squeezed = (text) => text.replace(/\s+/g, " ").trim();

// wasSent reports that the conversation already has these words.
const wasSent = (text) => [...document.querySelectorAll("#thread .said blockquote")].some((quote) => squeezed(quote.textContent) === squeezed(text));

function restore() {
  const drafts = read();
  for (const [id, text] of Object.entries(drafts)) {
    const box = document.getElementById(id);
    const comment = document.getElementById("comment-text");
    if (!squeezed(text) || wasSent(text)) {
      delete drafts[id];
    } else if (box && !box.value) {
      box.value = text;
      box.closest("details")?.setAttribute("open", "");
    } else if (!box && comment && document.getElementById("request").dataset.phase !== "planning") {
      // That decision is no longer possible, but the words can still be a comment.
      const written = comment.value || (drafts[comment.id] ?? "");
      comment.value = drafts[comment.id] = written.includes(text) ? written : `${written}\n\n${text}`.trim();
      delete drafts[id];
    }
  }
  write(drafts);
}

if (page) {
  document.addEventListener("input", ({ target }) => {
    if (target.matches("#request textarea")) write({ ...read(), [target.id]: target.value });
  });
  htmx.onLoad(restore);
}
