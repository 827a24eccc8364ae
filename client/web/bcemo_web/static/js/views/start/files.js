// Files as the API takes them.

const LARGE_IMAGE_BYTES = 300_000;
const IMAGE_SIDE = 1000; // The server would shrink a photograph to this anyway.
const IMAGE_QUALITY = 0.85;

export const isSheet = (/** @type {File} */ { name }) =>
  /\.(csv|tsv|txt|xls[xm]?|ods)$/i.test(name);
export const isProblem = (/** @type {File} */ { name }) => /\.(toml|json)$/i.test(name);
export const isImage = (/** @type {File} */ { type }) => type.startsWith("image/");

/** @param {Blob} file @returns {Promise<string>} */
export function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file.slice()); // Without its media type, which could hold a comma.
  });
}

/** The image that a cell names, whatever its folder and letter case. @param {string} path @param {File[]} images */
export function imageAt(path, images) {
  const name = path.replace(/.*[\\/]/, "").toLowerCase();
  return images.findLast((image) => image.name.toLowerCase() === name);
}

/** A few photographs as they were taken would fill a request. @param {File} image */
export async function shrunk(image) {
  const bitmap =
    image.size > LARGE_IMAGE_BYTES && (await createImageBitmap(image).catch(() => null));
  if (!bitmap) return image;
  const scale = Math.min(1, IMAGE_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const canvas = new OffscreenCanvas(width, height);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(pen, { fillStyle: "white", imageSmoothingQuality: "high" });
  pen.fillRect(0, 0, width, height);
  pen.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return canvas.convertToBlob({ type: "image/jpeg", quality: IMAGE_QUALITY });
}

/** The table on the clipboard, if it has one. @param {ClipboardEvent} event */
function pastedTable({ clipboardData }) {
  const text = clipboardData?.getData("text/plain") ?? "";
  return text.trim().includes("\n") ? new File([text], "Pasted table.txt") : null;
}

/** Anywhere on the page. @param {HTMLElement} view @param {(files: File[]) => void} open @param {AbortSignal} signal */
export function takeDropsAndPastes(view, open, signal) {
  /** @param {DragEvent} event */
  function onDrag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    view.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") open([...event.dataTransfer.files]);
  }

  /** @param {ClipboardEvent} event */
  function onPaste(event) {
    const table = pastedTable(event);
    const field =
      event.target instanceof Element &&
      event.target.closest("textarea, input:not([type=file], [type=radio])");
    if (!table || (field && !field.closest(".typed"))) return;
    event.preventDefault();
    open([table]);
  }

  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, onDrag, { signal });
  }
  addEventListener("paste", onPaste, { signal });
}
