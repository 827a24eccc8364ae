// The links by which people take part.

import { addressOf } from "../../address.js";
import { missingPeople } from "../../api/groups.js";
import { bar, button, h, redraw } from "../../ui/dom.js";
import { copyable } from "../../ui/fields.js";
import { count } from "../../ui/format.js";
import { dialog, formDialog, toastError } from "../../ui/overlays.js";
import { linkControls, localNotice, newLink, openNotice, USUAL_DAYS } from "../run/sharing.js";
import { namesField } from "./fields.js";

/** @import { Named } from "../../api/groups.js" */
/** @import { Run } from "../../api/messages.js" */
/** @import { Viewer } from "../evaluations/status.js" */

const MOST_LISTED = 20; // With more people, their links are only copied all together.
const LINKS_AT_ONCE = 4; // Leaves some of a browser's six connections to the rest of the page.
const PRIVATE = "Whoever has a person's link answers as that person, so send it only to them.";

/** @param {Run} run @param {Viewer} viewer */
export function inviteDialog(run, viewer) {
  const { session, access } = viewer;
  if (access.temporary) return takingTurnsDialog(run, viewer, []);
  dialog("Invite people", (close, signal) => {
    const shared = h("div", { class: "stack" });
    const showLink = () =>
      redraw(
        shared,
        h("p", {}, "Whoever opens it gives their name, and gets questions of their own."),
        linkControls(run.id, { role: "ROLE_INVITATION" }, access, signal),
      );
    const allow = () => session.updateGroup({ openToJoin: true }, signal);
    if (run.group?.isOpenToJoin) showLink();
    else {
      redraw(
        shared,
        h("p", {}, "Anyone who has it can join, and the run then stays open until you close it."),
        button("Let people join by a link", () => allow().then(showLink, toastError)),
      );
    }
    const next = (/** @type {typeof addDialog} */ open) => () => {
      close();
      open(run, viewer);
    };
    const hasMissing = run.group !== undefined && run.group.answered < run.group.size;
    return [
      h("h3", {}, "One link for everyone"),
      shared,
      h("h3", {}, "A link for each person"),
      h(
        "div",
        { class: "actions" },
        button("Add people", next(addDialog)),
        hasMissing && button("Links for all who are missing", next(missingLinksDialog)),
      ),
    ];
  });
}

/** @param {Run} run @param {Viewer} viewer */
export function addDialog(run, viewer) {
  const names = namesField();
  /** @type {Map<string, Api.Participant>} Kept, so that sending the form again adds nobody twice. */
  const sent = new Map();
  formDialog("Add people", names.element, "Add", async (signal) => {
    const participants = names.read().map((one) => sent.get(one.displayName) ?? one);
    for (const one of participants) sent.set(one.displayName ?? "", one);
    await viewer.session.change("AddParticipants", { participants }, signal);
    const added = participants.map(({ id = "", displayName = "" }) => ({ id, name: displayName }));
    linksDialog(run, viewer, async () => added);
  });
}

/** @param {Run} run @param {Viewer} viewer */
export const missingLinksDialog = (run, viewer) =>
  linksDialog(run, viewer, (signal) => missingPeople(run.id, signal));

/** @param {Run} run @param {Viewer} viewer @param {Named} person */
export function personalLinkDialog(run, viewer, person) {
  if (viewer.access.temporary) return takingTurnsDialog(run, viewer, [person]);
  const holder = { role: /** @type {const} */ ("ROLE_DECISION_MAKER"), person };
  dialog(`The link for ${person.name}`, (_, signal) => [
    h("p", {}, PRIVATE),
    linkControls(run.id, holder, viewer.access, signal),
  ]);
}

/** Makes a new link for each. Any earlier ones still work.
 * @param {Run} run @param {Viewer} viewer @param {(signal: AbortSignal) => Promise<Named[]>} find */
function linksDialog(run, viewer, find) {
  const { access, session } = viewer;
  if (access.temporary) {
    return find(session.signal).then(
      (people) => takingTurnsDialog(run, viewer, people),
      toastError,
    );
  }
  dialog("A link for each person", (_, signal) => {
    const list = h("div", { class: "stack" });
    async function make() {
      const people = await find(signal);
      /** @type {string[]} */
      const links = [];
      for (let done = 0; done < people.length; done += LINKS_AT_ONCE) {
        redraw(list, h("p", { class: "soft" }, "Making the links…"), bar(done / people.length));
        const made = people
          .slice(done, done + LINKS_AT_ONCE)
          .map((person) =>
            newLink(run.id, { role: "ROLE_DECISION_MAKER", person }, access, signal),
          );
        links.push(...(await Promise.all(made)).map(({ address }) => address));
      }
      redraw(list, linkList(people, links));
    }
    make().catch(toastError);
    const terms = `Copy them now; they are shown only once, and work for ${USUAL_DAYS} days.`;
    return [
      access.open ? openNotice() : h("p", {}, `${PRIVATE} ${terms}`),
      localNotice(access),
      list,
    ];
  });
}

/** @param {Named[]} people @param {string[]} links */
function linkList(people, links) {
  // Pasted into a spreadsheet, the lines become two columns, in which a name must stay text.
  const cell = (/** @type {string} */ name) =>
    name
      .replace(/\s+/g, " ")
      .trim()
      .replace(/^[=+\-@"]/, "'$&");
  const all = people.map(({ name }, i) => `${cell(name)}\t${links[i]}`).join("\n");
  return [
    people.length <= MOST_LISTED &&
      people.map(({ name }, i) => copyable(name, links[i], `Copy the link for ${name}`)),
    people.length > 1 && copyable(`All ${count(people.length)}, with their names`, all, "Copy all"),
  ];
}

/** @param {Run} run @param {Viewer} viewer @param {Named[]} people */
function takingTurnsDialog(run, viewer, people) {
  const turn = (/** @type {Named} */ { id, name }) =>
    h("a", { class: "button", href: addressOf(run.id, { participant: id }) }, `Answer as ${name}`);
  dialog("Take turns at this computer", (close) => [
    h(
      "p",
      {},
      "This page is served by your own bcemo command, which nobody else can reach. To send people links, start ",
      h("code", {}, "bcemo-server"),
      " on a computer that they can reach, and use its page.",
    ),
    h(
      "div",
      { class: "actions" },
      people.slice(0, MOST_LISTED).map(turn),
      !people.length &&
        button("Add people", () => {
          close();
          addDialog(run, viewer);
        }),
    ),
  ]);
}
