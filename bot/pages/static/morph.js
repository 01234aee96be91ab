/** Bringing a page up to date in place, so that focus, scrolling and half-typed text stay. */

/**
 * Make `old` look like `fresh`. Children are matched by their id, and else by their order.
 * @param {Element} old
 * @param {Element} fresh
 * @param {(element: Element) => boolean} isKept says which elements stay as they are
 */
export function morph(old, fresh, isKept) {
  if (isKept(old) || old.isEqualNode(fresh)) return;
  copyAttributes(old, fresh);
  const spare = [...old.childNodes];
  const pairs = [...fresh.childNodes].map((child) => {
    const index = spare.findIndex((node) => node.nodeName === child.nodeName && idOf(node) === idOf(child));
    return { child, match: index < 0 ? undefined : spare.splice(index, 1)[0] };
  });
  for (const node of spare) node.remove();
  pairs.forEach(({ child, match }, position) => {
    if (match instanceof Element && child instanceof Element) morph(match, child, isKept);
    else if (match) match.nodeValue = child.nodeValue;
    const [node, there] = [match ?? child, old.childNodes[position] ?? null];
    if (node !== there) old.insertBefore(node, there);
  });
}

/** A form is known by its action, so that what was typed into one never turns up in another. @param {Node} node */
function idOf(node) {
  return node instanceof Element ? (node.getAttribute("id") ?? node.getAttribute("action")) : null;
}

/** @param {Element} old @param {Element} fresh */
function copyAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || name === "aria-busy" || value === old.getAttribute(name)) continue; // These are the browser's.
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}
