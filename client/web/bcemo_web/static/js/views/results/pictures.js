// Solutions' pictures. Each is an <img>, in which a browser runs no script, even of an SVG image.

import { call } from "../../api/calls.js";
import { button, h } from "../../ui/dom.js";
import { dialog } from "../../ui/overlays.js";

/** @import { Run, Solution } from "../../api/messages.js" */

const MOST_KEPT = 200; // Tens of megabytes at most.
const PATIENCE_MS = 60_000; // After this the picture is given up, until it next comes into view.

/** @type {Map<string, string>} What an <img> takes as its source, by "RUN PICTURE". */
const sources = new Map();
/** @type {Set<string>} */
const loading = new Set();
// Only pictures that come into view are read, since a long history holds hundreds.
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!target.isConnected) watcher.unobserve(target);
      else if (isIntersecting && !target.hasAttribute("src")) load(target.getAttribute("data-key"));
    }
  },
  { rootMargin: "50%" },
);

/** A button that enlarges it. It has its size from the start, so that nothing moves when it loads.
 * @param {Solution} solution @param {Run} run @param {string} name */
export function picture(solution, run, name) {
  if (!solution.pictureId) return null;
  const key = `${run.id} ${solution.pictureId}`;
  const enlarge = () => dialog(name, () => h("p", { class: "enlarged" }, image(key, name)), "wide");
  return button(image(key, name), enlarge, {
    class: "picture",
    "aria-label": `Enlarge the picture of ${name}`,
  });
}

/** @param {string} key @param {string} name */
function image(key, name) {
  const src = sources.get(key);
  if (src) keep(key, src);
  const attributes = {
    alt: `Picture of ${name}`,
    referrerpolicy: "no-referrer", // A linked picture's site learns nothing of this server.
    "data-key": key,
    src,
  };
  // A redraw replaces elements that have no child, so an empty text keeps this one from reloading.
  const made = h("img", attributes, "");
  watcher.observe(made);
  return made;
}

/** The one that was drawn longest ago makes room. @param {string} key @param {string} src */
function keep(key, src) {
  sources.delete(key);
  sources.set(key, src);
  if (sources.size > MOST_KEPT) sources.delete(sources.keys().next().value ?? "");
}

/** @param {string | null} key */
async function load(key) {
  if (!key || loading.has(key)) return;
  loading.add(key);
  const [runId, pictureId] = key.split(" ");
  const reply = call("GetPicture", { runId, pictureId }, AbortSignal.timeout(PATIENCE_MS));
  const found = await reply.catch(() => null); // The run's own calls report any trouble.
  loading.delete(key);
  if (!found) return;
  const src = found.link ?? `data:${found.mediaType};base64,${found.content}`;
  keep(key, src);
  for (const shown of document.querySelectorAll(`img[data-key="${CSS.escape(key)}"]`)) {
    shown.setAttribute("src", src);
  }
}
