// Brings the shown elements in line with newly built ones, and keeps those that still have a place.
// A button that was replaced between press and release would lose the click. Libraries for this,
// such as morphdom, carry over neither event handlers nor styles under our content security policy.

/** @typedef {Record<string, (event: any) => unknown>} Handlers By the type of event. */

/** @type {WeakMap<EventTarget, Handlers>} */
const handlersOf = new WeakMap();
/** @type {WeakSet<Node>} Elements whose contents have been patched, and so belong to some view. */
const regions = new WeakSet();

/** @this {EventTarget} @param {Event} event */
function dispatch(event) {
  handlersOf.get(this)?.[event.type]?.(event);
}

/** Replaces any that the element had. @param {Element} element @param {Handlers} handlers */
export function setHandlers(element, handlers) {
  handlersOf.set(element, handlers);
  for (const type in handlers) element.addEventListener(type, dispatch);
}

/** @param {Element} region @param {Node[]} nodes */
export function patch(region, nodes) {
  regions.add(region);
  const focused = document.activeElement;
  const key = region.contains(focused) && focused?.getAttribute("data-key");
  patchChildren(region, nodes);
  if (!key || focused === document.activeElement) return;
  const heir = region.querySelector(`[data-key="${CSS.escape(key)}"]`);
  /** @type {HTMLElement | null} */ (heir)?.focus({ preventScroll: true });
}

/** @param {Element} parent @param {Node[]} nodes */
function patchChildren(parent, nodes) {
  const given = new Set(nodes);
  const spare = [...parent.childNodes].filter((old) => !given.has(old) && !isHeld(old));
  const spareByKind = Map.groupBy(spare.reverse(), kindOf);
  const wanted = nodes.map((node) => {
    const old = node.isConnected || isHeld(node) ? null : spareByKind.get(kindOf(node))?.pop();
    return old ? updated(old, node) : node;
  });
  const staying = new Set(wanted);
  for (const old of [...parent.childNodes]) if (!staying.has(old)) old.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** Whether its maker may still read or fill it, so that no other can stand in for it. @param {Node} node */
function isHeld(node) {
  if (!(node instanceof Element)) return false;
  return regions.has(node) || !node.hasChildNodes() || node.matches("select, textarea");
}

/** An old node is reused only for a new one of the same kind. @param {Node} node */
function kindOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  return `${node.nodeName} ${node.getAttribute("data-key") ?? node.getAttribute("class")}`;
}

/** @param {Node} old @param {Node} node */
function updated(old, node) {
  if (old instanceof Element && node instanceof Element) {
    copyAttributes(/** @type {HTMLElement} */ (old), node);
    setHandlers(old, handlersOf.get(node) ?? {});
    patchChildren(old, [...node.childNodes]);
  } else if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
  return old;
}

/** @param {HTMLElement} old @param {Element} element */
function copyAttributes(old, element) {
  for (const name of old.getAttributeNames()) {
    // It is the person who opens a <details>.
    if (!element.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of element.attributes) {
    if (old.getAttribute(name) === value) continue;
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
}
