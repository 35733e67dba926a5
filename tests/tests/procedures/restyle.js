// Redesigns a page as soon as it has loaded, and logs which of the job's elements get input.

/**
 * @param {{seed: number, selectors: string[], damage: string | null}} trial
 */
function restyle({ seed, selectors, damage }) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const pick = (items) => items[Math.floor(random() * items.length)];
  const all = (selector) => [...document.querySelectorAll(selector)];
  const targets = selectors.map((selector) => document.querySelector(selector));

  window.acted = [];
  const note = (event) => {
    const label = event.target.closest("label");
    const element = label?.control ?? event.target;
    const step = targets.findIndex((target) => target.contains(element));
    if (window.acted.at(-1) !== step) window.acted.push(step);
    if (event.target.closest("a")) event.preventDefault();
  };
  for (const kind of ["click", "input"]) addEventListener(kind, note, true);
  addEventListener("submit", (event) => event.preventDefault(), true);
  if (seed < 0) return;

  /** Gives a control another name, wherever its name comes from. */
  const rename = (control, change) => {
    for (const name of ["placeholder", "aria-label", "title"])
      if (control.hasAttribute(name)) control.setAttribute(name, change(control.getAttribute(name)));
    if (control.matches("input[type=submit]")) control.value = change(control.value);
    for (const holder of control.matches("a, button") ? [control] : (control.labels ?? [])) {
      const text = [...holder.childNodes].findLast((node) => node.data?.trim());
      if (text) text.data = change(text.data.trim());
    }
  };
  /** Adds a control that is like `original`, with a label of its own if that has one. */
  const imitate = (original) => {
    const copy = original.cloneNode(true);
    const label = original.labels?.[0]?.cloneNode(true);
    label?.querySelector("input, select, textarea")?.remove();
    if (label) label.htmlFor = copy.id = "imitation";
    (original.closest("label") ?? original)[pick(["before", "after"])](label ?? "", copy);
    return copy;
  };
  const victim = pick(targets);
  const nearly = (name) => pick([`${name} later`, `${name} all`, `Old ${name}`, `${name} 2`]);
  if (damage === "twin") imitate(victim);
  if (damage === "look-alike" || damage === "replaced") rename(imitate(victim), nearly);
  if (damage === "renamed") rename(victim, nearly);
  if (damage === "deleted" || damage === "replaced") victim.remove();
  if (damage === "row deleted") (victim.closest("tr, li, .card") ?? victim).remove();

  const salt = Math.floor(random() * 1e6).toString(36);
  for (const name of ["id", "for", "aria-labelledby", "aria-describedby", "aria-controls"])
    for (const element of all(`[${name}]`))
      element.setAttribute(name, element.getAttribute(name).replace(/\S+/g, (id) => `i${salt}${[...id].toReversed().join("")}`));

  // Classes are renamed in the style sheets too. Those of the icon font keep their meaning.
  const hashed = (name) => (name.startsWith("fa") ? name : `c${salt}${[...name].toReversed().join("")}`);
  const rewrite = (rules) => {
    for (const rule of rules) {
      if (rule.selectorText) rule.selectorText = rule.selectorText.replace(/\.([a-z][\w-]*)/gi, (_, name) => `.${hashed(name)}`);
      else if (rule.cssRules) rewrite(rule.cssRules);
    }
  };
  for (const list of all("tbody, ul, .row, main, form")) {
    const items = [...list.children].filter((item) => item.matches("tr, li, [class*=col-], .card, fieldset"));
    for (const item of items) if (random() < 0.5) pick(items.filter((other) => other !== item))?.after(item);
  }
  for (const sheet of document.styleSheets)
    if (!sheet.href || sheet.href.startsWith(location.origin)) rewrite(sheet.cssRules);
  for (const element of all("[class]"))
    element.setAttribute("class", [...element.classList].map(hashed).join(" "));

  for (const element of all("body :is(div, form, table, label, input, button, a, select, textarea, span)")) {
    if (random() > 0.2) continue;
    const wrapper = document.createElement(pick(["div", "span", "section"]));
    wrapper.className = `w${Math.floor(random() * 1e6)}`;
    wrapper.style.display = "contents";
    element.replaceWith(wrapper);
    wrapper.append(element);
  }
  const style = document.createElement("style");
  style.textContent = `body { font: ${12 + random() * 8}px ${pick(["serif", "sans-serif", "monospace"])} !important }
    button, th { text-transform: ${pick(["none", "uppercase", "lowercase"])} }
    td, label { padding: ${random() * 14}px }`;
  document.head.append(style);
}
