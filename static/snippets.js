// Usage notes with a snippet for each of several tools become tabs. Without this, the snippets stand one under the other.

const headings = "h1, h2, h3, h4";
const favourite = "snippet tab";
let made = 0;

// sectionsOf cuts notes at their headings, and returns the parts that have a snippet.
function sectionsOf(notes) {
  const sections = [];
  for (const element of notes.children) {
    if (element.matches(headings)) sections.push({ heading: element, content: [] });
    else sections.at(-1)?.content.push(element);
  }
  return sections.filter(({ content }) => content.some((element) => element.matches("pre") || element.querySelector("pre")));
}

function show(tabs, chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

function choose(tabs, tab) {
  show(tabs, tab);
  tab.focus();
  localStorage.setItem(favourite, tab.textContent);
}

function makeTabs(notes) {
  const sections = sectionsOf(notes);
  if (sections.length < 2) return;
  const list = Object.assign(document.createElement("div"), { className: "tabs", role: "tablist", ariaLabel: "Examples" });
  sections[0].heading.before(list);
  const panels = sections.map(({ heading, content }) => {
    const id = `snippet-${++made}`;
    const tab = Object.assign(document.createElement("button"), { id: `${id}-tab`, type: "button", role: "tab", textContent: heading.textContent });
    const panel = Object.assign(document.createElement("div"), { id, className: "usage", role: "tabpanel" });
    tab.setAttribute("aria-controls", id);
    panel.setAttribute("aria-labelledby", tab.id);
    panel.append(...content);
    list.append(tab);
    heading.remove();
    return panel;
  });
  list.after(...panels);

  const tabs = [...list.children];
  show(tabs, tabs.find((tab) => tab.textContent === localStorage.getItem(favourite)) ?? tabs[0]);
  list.addEventListener("click", ({ target }) => tabs.includes(target) && choose(tabs, target));
  list.addEventListener("keydown", (event) => {
    const at = tabs.indexOf(event.target);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    choose(tabs, tabs.at(to));
  });
}

htmx.onLoad(() => {
  for (const notes of document.querySelectorAll("[data-snippets]")) {
    notes.removeAttribute("data-snippets");
    makeTabs(notes);
  }
});
