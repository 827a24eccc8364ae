// Builds elements. A string is always text, never markup.

import { patch, setHandlers } from "./patching.js";

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Child */
/** @typedef {Record<string, any>} Attributes May include `on<event>` handlers, and `style` as an object. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {HTMLElement | SVGElement} Made
 * @param {Made} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  configure(element, attributes);
  element.append(...nodesOf(children));
  return element;
}

/** Sets the attributes, and replaces the handlers. @param {HTMLElement | SVGElement} element @param {Attributes} attributes */
export function configure(element, attributes) {
  /** @type {import("./patching.js").Handlers} */
  const handlers = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) handlers[name.slice(2)] = value;
    else if (name === "style") for (const key in value) element.style.setProperty(key, value[key]);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  setHandlers(element, handlers);
}

/** @param {Child[]} children */
function nodesOf(children) {
  return children
    .flat(3)
    .filter((child) => child !== false && child != null)
    .map((child) => (child instanceof Node ? child : new Text(String(child))));
}

/**
 * Makes `children` the contents. A shown element stays, and takes the attributes, handlers and
 * contents of the new one with the same tag and `data-key`, or failing a key the same class. So
 * hold on only to elements that are always put in as they are: fields, empty elements, and those
 * that are redrawn themselves. A key that names what a button acts on keeps a click from reaching
 * something else.
 * @param {Element} element
 * @param {Child[]} children
 */
export function redraw(element, ...children) {
  patch(element, nodesOf(children));
}

/**
 * @param {Child} label
 * @param {(event: MouseEvent) => unknown} action
 * @param {Attributes} [attributes]
 */
export function button(label, action, attributes = {}) {
  const key = attributes["aria-label"] ?? (typeof label === "string" && label);
  return h("button", { type: "button", "data-key": key, onclick: action, ...attributes }, label);
}

/** A bar that is filled to `share`, from 0 to 1. @param {number} share */
export function bar(share) {
  const style = { "--share": Math.max(0, Math.min(1, share)) };
  return h("span", { class: "bar", style, "aria-hidden": true });
}
