// The examples on the first screen.

import { button, h } from "../../ui/dom.js";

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
  ["vans.csv", "Try a spreadsheet", "Say what matters in a table of delivery vans."],
];

/** @param {(files: Promise<File[]>) => void} onChoice @param {AbortSignal} signal */
export function exampleButtons(onChoice, signal) {
  const buttons = EXAMPLES.map(([path, title, text, ...sheets]) => {
    const paths = [path, ...sheets.map((sheet) => path.replace(/[^/]*$/, sheet))];
    return button([h("strong", {}, title), h("span", { class: "soft" }, text)], () =>
      onChoice(Promise.all(paths.map((each) => exampleFile(each, signal)))),
    );
  });
  return h("div", { class: "examples" }, buttons);
}

/** @param {string} path @param {AbortSignal} signal */
async function exampleFile(path, signal) {
  const reply = await fetch(`examples/${path}`, { signal });
  return new File([await reply.blob()], path.replace(/.*\//, ""));
}
