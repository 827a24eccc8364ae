// Asks for the image files that a column of pictures names.

import { h } from "../../ui/dom.js";
import { counted } from "../../ui/format.js";
import { imageAt } from "./files.js";

/** @import { Draft } from "./draft.js" */

/** @param {Draft} draft */
export function imageChooser(draft) {
  const status = h("p", { class: "soft", role: "status" });
  const input = h("input", {
    type: "file",
    accept: "image/*",
    multiple: true,
    class: "unseen",
    onchange: () => {
      draft.images.push(...(input.files ?? []));
      draw();
    },
  });
  const element = h(
    "div",
    { class: "actions" },
    h("label", { class: "button" }, input, "Add the image files"),
    status,
  );

  function draw() {
    const paths = draft.preview.pictureFiles ?? [];
    const lacking = paths.filter((path) => !imageAt(path, draft.images));
    element.hidden = !paths.length;
    status.textContent = lacking.length
      ? `${lacking.length} of ${counted(paths.length, "file")} not added yet, such as ${lacking[0]}.`
      : "Every picture is here.";
  }

  draw();
  return { element, draw };
}
