// A new run, from an example or a problem file.

import { addressOf } from "../../address.js";
import { call, requestId } from "../../api/calls.js";
import { button, h } from "../../ui/dom.js";
import { toast } from "../../ui/overlays.js";

// Each has a file, a title, a description, and any spreadsheets beside that file.
const EXAMPLES = [
  ["offices.toml", "Choose an office", "Rank a shortlist by rent, space, commute and energy."],
  ["insulation.toml", "Insulate a building", "Weigh what you pay now against the heating bill."],
  [
    "crashworthiness.toml",
    "Design a car's front",
    "Trade its mass against two measures of safety.",
  ],
  ["footbridge.toml", "Plan a footbridge", "Pick materials and sizes for cost, mass and life."],
  [
    "planning/portfolio.toml",
    "Build a portfolio",
    "Pick up to four funds for return, risk and emissions.",
    "funds.csv",
  ],
  [
    "planning/delivery_round.toml",
    "Plan a delivery round",
    "Trade the distance against how long parcels wait.",
    "stops.csv",
    "distances.csv",
  ],
  [
    "planning/staff_assignment.toml",
    "Assign staff to shifts",
    "Weigh the wage bill against people's wishes.",
    "staff.csv",
    "wishes.csv",
  ],
];
const MOST_BYTES = 3_000_000; // In base64, this nearly fills the 4 MiB that a request may have.

const isSheet = (/** @type {File} */ { name }) => /\.(csv|tsv|txt|xls[xm]?|ods)$/i.test(name);

/** @param {AbortSignal} signal */
export function startView(signal) {
  const errorText = h("p", { class: "trouble", role: "alert" });

  /** @type {File[]} The files of the latest attempt, to which a missing sheet can be added. */
  let chosen = [];

  /** @param {string} name @param {() => Promise<File[]>} open */
  async function start(name, open) {
    if (section.ariaBusy === "true") return;
    section.ariaBusy = "true";
    errorText.textContent = "";
    try {
      location.hash = addressOf(await createRun(await open(), signal));
    } catch (error) {
      const message = error instanceof Error ? error.message : String(error);
      errorText.textContent = `${name}: ${message.replace(/^(name|content|files): /, "")}`;
    }
    section.ariaBusy = "false";
  }

  /** @param {FileList | null | undefined} list */
  async function startWith(list) {
    const files = [...(list ?? [])];
    if (!files.length) return;
    const kept = chosen.filter((old) => !files.some(({ name }) => name === old.name));
    chosen = files.every(isSheet) ? [...kept, ...files] : files;
    await start((chosen.find((file) => !isSheet(file)) ?? files[0]).name, async () => chosen);
  }

  const input = h("input", {
    type: "file",
    accept: ".toml,.json,.csv,.tsv,.txt,.xlsx,.xlsm",
    multiple: true,
    class: "unseen",
    onchange: async () => {
      await startWith(input.files);
      input.value = ""; // So that the same file can be chosen again, once it is corrected.
    },
  });
  const dropZone = h(
    "label",
    {
      class: "drop",
      ondragover: (/** @type {DragEvent} */ event) => event.preventDefault(),
      ondrop: (/** @type {DragEvent} */ event) => {
        event.preventDefault();
        startWith(event.dataTransfer?.files);
      },
    },
    input,
    h("strong", {}, "Open a problem file"),
    h(
      "span",
      { class: "soft" },
      "Choose or drop a .toml or .json file, with any spreadsheets that it reads.",
    ),
  );
  const examples = EXAMPLES.map(([path, title, text, ...sheets]) => {
    const paths = [path, ...sheets.map((sheet) => path.replace(/[^/]*$/, sheet))];
    return button([h("strong", {}, title), h("span", { class: "soft" }, text)], () =>
      start(path, () => Promise.all(paths.map((each) => exampleFile(each, signal)))),
    );
  });
  const section = h(
    "section",
    { class: "card", "aria-label": "Start a run" },
    h("h2", {}, "Start a run"),
    h("div", { class: "examples" }, examples),
    dropZone,
    errorText,
  );
  return section;
}

/** @param {string} path @param {AbortSignal} signal */
async function exampleFile(path, signal) {
  const reply = await fetch(`examples/${path}`, { signal });
  return new File([await reply.blob()], path.replace(/.*\//, ""));
}

/** @param {File[]} files A problem file, and any spreadsheets that it reads. @param {AbortSignal} signal */
async function createRun(files, signal) {
  const [problem, ...others] = files.filter((file) => !isSheet(file));
  if (!problem) {
    throw new Error(
      "choose it together with its problem file, or rank its rows with: bcemo run FILE --minimize … --maximize … --web",
    );
  }
  if (others.length) throw new Error(`choose one problem file, not also ${others[0].name}`);
  if (files.reduce((bytes, { size }) => bytes + size, 0) > MOST_BYTES) {
    throw new Error("over 3 MB; open it with: bcemo run FILE --web");
  }
  const sheets = files.filter(isSheet).map(async (file) => [file.name, await base64(file)]);
  const request = {
    name: problem.name,
    content: await base64(problem),
    files: Object.fromEntries(await Promise.all(sheets)),
  };
  const read = await call("ReadProblemFile", request, signal);
  const { run } = await call("CreateRun", { requestId: requestId(), ...read.request }, signal);
  if (read.warning) toast(`${problem.name}: ${read.warning}.`);
  return run?.id ?? "";
}

/** @param {Blob} file */
async function base64(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
