// Finds the visible element that a test's target names: a CSS selector, or `text=` and its text.

function locate(target) {
  const visible = (selector) =>
    [...document.querySelectorAll(selector)].filter((element) =>
      element.checkVisibility({ visibilityProperty: true }),
    );
  if (!target.startsWith("text=")) return visible(target)[0];

  const wanted = target.slice("text=".length);
  const isNamed = (element) =>
    [
      element.innerText,
      element.ariaLabel,
      element.placeholder,
      element.title,
      element.matches("input[type=submit], input[type=button]") ? element.value : null,
      ...[...(element.labels ?? [])].map((label) => label.innerText),
    ].some((name) => name?.replace(/\s+/g, " ").trim() === wanted);

  const control = visible("a, button, input, select, textarea, summary, [role]").filter(isNamed);
  const matches = control.length > 0 ? control : visible("body *").filter(isNamed);
  return matches.find((outer) => !matches.some((inner) => inner !== outer && outer.contains(inner)));
}
