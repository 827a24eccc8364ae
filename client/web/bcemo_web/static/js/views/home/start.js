// A new run: from a spreadsheet, a pasted or typed table, a problem file or an example.

import { addressOf } from "../../address.js";
import { button, h } from "../../ui/dom.js";
import { sentence } from "../../ui/format.js";
import { NamesError } from "../group/fields.js";
import { decidersFields } from "../group/starting.js";
import { base64, isImage, isProblem, isSheet, takeDropsAndPastes } from "../start/files.js";
import { typingView } from "../start/typing.js";
import { exampleButtons } from "./examples.js";
import { runFromProblem } from "./problem-file.js";

const MOST_SHEET_BYTES = 40_000_000; // In base64, with room to spare in a request of 64 MiB.
const ACCEPTED = ".csv,.tsv,.txt,.xlsx,.xlsm,.xls,.ods,.toml,.json,image/*";
const sheetModule = () => import("../start/sheet.js"); // Most visits never need it.

// Each step has an entry in the browser's history. These outlive the view, so that Back from a run
// leads to its table as it was marked.
/** @type {import("../start/draft.js").Draft | undefined} */
let draft;
/** @type {string[][]} */
const typedCells = [];

/** @param {AbortSignal} signal */
export function startView(signal) {
  const errorText = h("p", { class: "trouble", role: "alert" });
  const view = h("div", { class: "start" });
  let step = new AbortController();
  /** @type {File[]} A problem file that was refused, and those that came with it. */
  let waiting = [];
  let wanted = ""; // The refusal, which names any file that is missing or is to be corrected.

  async function show() {
    step.abort();
    step = new AbortController();
    const life = AbortSignal.any([signal, step.signal]);
    if (history.state?.start === "sheet" && !draft) history.replaceState(null, ""); // A reload.
    const { start, from } = history.state ?? {};
    /** @type {HTMLElement} */
    let shown = start === "typing" ? typingView(typedCells, (file) => open([file])) : card;
    if (start === "sheet" && draft) {
      const { sheetView } = await sheetModule();
      shown = sheetView(draft, from === "typing" ? "Edit the table" : "Choose another file", life);
    }
    if (life.aborted) return;
    errorText.textContent = "";
    (shown === card ? dropZone : shown.firstElementChild)?.after(errorText);
    if (shown === card) dropZone.before(decidersFields);
    view.replaceChildren(shown);
    if (shown !== card) scrollTo(0, 0);
    shown.querySelector("h1")?.focus({ preventScroll: true });
  }

  /** @param {"typing" | "sheet"} start */
  function goTo(start) {
    const from = history.state?.start;
    if (from !== start) history.pushState({ start, from }, "");
    return show();
  }

  /** @param {File} sheet @param {File[]} images */
  async function openSheet(sheet, images) {
    if (sheet.size > MOST_SHEET_BYTES)
      throw new Error("over 40 MB; open it with: bcemo run FILE --web");
    const [{ Draft }, content] = await Promise.all([sheetModule(), base64(sheet)]);
    // A file that is opened again, once it is corrected, keeps its marks.
    const opened = new Draft(
      sheet.name,
      content,
      draft?.name === sheet.name ? draft.marks : undefined,
    );
    signal.addEventListener("abort", () => opened.stop());
    opened.images = images;
    await opened.refresh();
    signal.throwIfAborted();
    if (opened.trouble) throw new Error(opened.trouble);
    draft = opened;
    await goTo("sheet");
  }

  /** @param {File[]} files */
  async function route(files) {
    const [sheet, other] = files.filter(isSheet);
    if (files.some(isProblem)) {
      location.hash = addressOf(await runFromProblem(files, signal));
    } else if (other) {
      throw new Error(`choose one spreadsheet, not also ${other.name}`);
    } else if (sheet) {
      await openSheet(sheet, files.filter(isImage));
    } else if (draft && history.state?.start === "sheet" && files.every(isImage)) {
      draft.images.push(...files);
      draft.changed();
    } else {
      throw new Error(
        "choose a spreadsheet (.xlsx, .xls, .ods or .csv) or a problem file (.toml or .json)",
      );
    }
  }

  /** @param {File[] | Promise<File[]>} given */
  async function open(given) {
    if (view.ariaBusy === "true") return;
    [view.ariaBusy, errorText.textContent] = ["true", ""];
    let files = waiting;
    try {
      const chosen = await given;
      const isWanted = chosen.some(({ name }) => wanted.includes(name)) && !chosen.some(isProblem);
      files = isWanted ? [...waiting, ...chosen] : chosen;
      wanted = "";
      if (files.length) await route(files);
    } catch (error) {
      const message = error instanceof Error ? error.message : String(error);
      const name =
        (files.find(isProblem) ?? files.find(isSheet) ?? files[0])?.name ?? "The example";
      errorText.textContent = `${name}: ${message.replace(/^(name|content|files): /, "")}`;
      if (error instanceof NamesError) errorText.textContent = sentence(error);
      else if (files.some(isProblem)) [waiting, wanted] = [files, message];
    }
    view.ariaBusy = "false";
  }

  const input = h("input", {
    type: "file",
    accept: ACCEPTED,
    multiple: true,
    class: "unseen",
    onchange: async () => {
      await open([...(input.files ?? [])]);
      input.value = ""; // So that the same file can be chosen again, once it is corrected.
    },
  });
  const dropZone = h(
    "div",
    { class: "ways" },
    h(
      "label",
      { class: "drop" },
      input,
      h("strong", {}, "Open a spreadsheet"),
      h(
        "span",
        { class: "soft" },
        "Choose or drop an Excel, ODS or CSV file with a row for each option.",
      ),
      h("span", { class: "soft" }, "Open a problem file here too, with any files that it reads."),
    ),
    button(
      [
        h("strong", {}, "Paste or type a table"),
        h("span", { class: "soft" }, "For a few options, or cells that you have copied."),
      ],
      () => goTo("typing"),
      { class: "drop" },
    ),
  );
  const card = h(
    "section",
    { class: "card", "aria-label": "Start a run" },
    h("h2", {}, "Start a run"),
    dropZone,
    h("h3", { class: "eyebrow" }, "Or try an example"),
    exampleButtons(open, signal),
  );

  takeDropsAndPastes(view, open, signal);
  addEventListener("popstate", show, { signal });
  show();
  return view;
}
