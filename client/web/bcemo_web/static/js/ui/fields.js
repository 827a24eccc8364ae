// Form controls that several screens share.

import { button, h } from "./dom.js";
import { toast } from "./overlays.js";

/** A radio button or checkbox, with what it means.
 * @param {HTMLInputElement} input @param {string} name @param {string} meaning */
export const alternative = (input, name, meaning) =>
  h(
    "label",
    { class: "alternative" },
    input,
    h("strong", {}, name),
    h("span", { class: "soft" }, meaning),
  );

/** A link, or several on a line each, with a button that copies it.
 * @param {string} label @param {string} value @param {string} [action] The button's name, among several. */
export function copyable(label, value, action) {
  const isList = value.includes("\n");
  const attributes = { readonly: true, onfocus: () => input.select() };
  const input = isList
    ? h("textarea", { ...attributes, rows: 3, wrap: "off" }, value)
    : h("input", { ...attributes, value });
  async function copy() {
    input.select();
    // Browsers offer the clipboard's own interface only over HTTPS and on loopback.
    const isCopied = await navigator.clipboard?.writeText(value).then(
      () => true,
      () => false,
    );
    const done = isList ? "The links are copied." : "The link is copied.";
    toast(isCopied || document.execCommand("copy") ? done : "Copy the selected text.");
  }
  return h(
    "div",
    { class: "copyable" },
    h("label", { class: "field" }, label, input),
    button("Copy", copy, { "aria-label": action }),
  );
}
