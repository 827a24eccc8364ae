// A run's title, and the tools beside it.

import { addressOf } from "../../address.js";
import { button, h } from "../../ui/dom.js";
import { counted, listedUpTo } from "../../ui/format.js";
import { toastError } from "../../ui/overlays.js";
import { inviteDialog } from "../group/inviting.js";
import { OWNERS_SEAT, settingsDialog } from "../group/managing.js";
import { seatNote } from "../group/member.js";
import { rowsDialog } from "../rows/rows.js";
import { downloadRanking } from "./download.js";
import { renameDialog } from "./managing.js";
import { reportDialog } from "./report.js";
import { shareDialog } from "./sharing.js";

/** @import { Run } from "../../api/messages.js" */
/** @import { Viewer } from "../evaluations/status.js" */

const MOST_SKIPPED_ROWS_LISTED = 20;

/** @param {Run} run @param {Viewer} viewer */
export const runHeading = (run, viewer) => [title(run, viewer), tools(run, viewer)];

/** @param {Run} run @param {Viewer} viewer */
function title(run, { isOwner, access, session }) {
  const back = (/** @type {string} */ href, /** @type {string} */ text) =>
    h("a", { class: "back", href, "data-key": "back" }, `‹ ${text}`);
  // On a server without tokens everyone is an owner, and must not be led to the others' answers.
  const isOwnerSeated =
    !access.role && (!access.open || session.whose.participantId === OWNERS_SEAT);
  return h(
    "div",
    {},
    isOwner ? back("#", "All runs") : isOwnerSeated && back(addressOf(run.id), "The whole group"),
    h(
      "div",
      { class: "title" },
      h("h1", {}, run.name),
      isOwner && button("Rename", () => renameDialog(run), { class: "link" }),
    ),
    run.memberName !== "" && seatNote(run, Boolean(access.role)),
    run.skippedRows.length > 0 && h("p", { class: "soft" }, skipped(run.skippedRows)),
  );
}

/** @param {Run} run @param {Viewer} viewer */
function tools(run, viewer) {
  const [{ isOwner, access, session }, { group }] = [viewer, run];
  const { participantId } = session.whose;
  return h(
    "div",
    { class: "actions" },
    isOwner && run.isTable && button("Edit rows", () => rowsDialog(run, session)),
    isOwner && group && button("Settings", () => settingsDialog(run, group, session)),
    isOwner && group && button("Invite", () => inviteDialog(run, viewer)),
    isOwner && !group && button("Share", () => shareDialog(run, access)),
    button("Report", () => reportDialog(run, participantId)),
    button("Download CSV", () =>
      downloadRanking(run, participantId, session.signal).catch(toastError),
    ),
  );
}

/** @param {number[]} rows */
function skipped(rows) {
  const named = listedUpTo(rows.map(String), MOST_SKIPPED_ROWS_LISTED);
  return `${counted(rows.length, "row")} left out for a missing value: ${named}.`;
}
