// Registered only on the origins of logins that the user set to fill automatically. When a
// password field appears, it has the worker load the content script, which does the filling.

{
  /** @type {WeakSet<Element>} */
  const announced = new WeakSet();

  const look = () => {
    for (const field of document.querySelectorAll("input[type=password]")) {
      if (!announced.has(field) && field.checkVisibility()) {
        announced.add(field);
        chrome.runtime.connect({ name: "autofill" });
      }
    }
  };

  new MutationObserver(look).observe(document, {
    subtree: true,
    childList: true,
    attributeFilter: ["class", "hidden", "open", "style"],
  });
  look();
}
