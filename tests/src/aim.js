// Aims a click, and watches where it lands. The layout may shift between the two.

/**
 * Returns the point at which `element` can be hit, once it is enabled and nothing covers it.
 * Until `window.outriggerClick.end()`, a press or release that lands elsewhere is kept from the
 * page, and `window.outriggerClick.landed` resolves to whether the click reached the element.
 * @param {Element | undefined} element
 */
function aim(element) {
  if (!element || element.disabled) return null;
  element.scrollIntoViewIfNeeded();
  const box = element.getClientRects()[0];
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  const owns = (node) => element.contains(node) || node?.closest("label")?.control === element;
  const hit = document.elementFromPoint(x, y);
  if (!owns(hit)) throw new Error(`it is covered by ${hit?.cloneNode().outerHTML}`);

  const { promise: landed, resolve } = Promise.withResolvers();
  const watch = new AbortController();
  // A frame's events go to its own window.
  let pressed = hit.matches("iframe");
  let missed = false;
  const check = (event) => {
    // Some controls act on the press, and are gone by the release.
    const isSpent = pressed && !element.isConnected;
    missed ||= !isSpent && !owns(event.target);
    pressed ||= !missed;
    if (missed) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (event.type === "pointerup") {
      end();
    }
  };
  const end = () => {
    watch.abort();
    resolve(pressed && !missed);
  };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
    addEventListener(type, check, { capture: true, signal: watch.signal });
  window.outriggerClick?.end();
  window.outriggerClick = { landed, end };
  return { x, y };
}
