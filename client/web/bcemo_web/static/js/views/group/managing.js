// The owner's changes to a group and its participants.

import { addressOf } from "../../address.js";
import { call } from "../../api/calls.js";
import { button, h } from "../../ui/dom.js";
import { alternative } from "../../ui/fields.js";
import { counted } from "../../ui/format.js";
import { numberField } from "../../ui/number-field.js";
import { formDialog, toastError } from "../../ui/overlays.js";
import { finishDialog } from "../evaluations/finishing.js";
import { LONGEST_NAME } from "../run/managing.js";
import { MORE_QUESTIONS } from "../run/progress.js";
import { ruleField } from "./fields.js";

/** @import { Overview, Person } from "../../api/groups.js" */
/** @import { Group, Run } from "../../api/messages.js" */
/** @import { Session } from "../../api/session.js" */

export const OWNERS_SEAT = "owner"; // The participant's id of an owner who answers too.

/** @param {Run} run @param {Group} group @param {Session} session */
export function settingsDialog(run, group, session) {
  const rule = ruleField(group.isFairest);
  const [isOpen, showsResult] = [group.isOpenToJoin, group.showsResult].map((checked) =>
    h("input", { type: "checkbox", checked }),
  );
  const most = numberField("Most people who may join", group.maxParticipants);
  const questions = numberField("Most questions for each", run.maxQueries);
  const content = [
    rule.element,
    alternative(isOpen, "People may join by a link", "The run then stays open until you close it."),
    alternative(
      showsResult,
      "Show the group's choice early",
      "People see it while they answer, which may sway them.",
    ),
    h("div", { class: "fields" }, most.element, questions.element),
  ];
  formDialog("The group's settings", content, "Save", async (signal) => {
    const [maxParticipants, maxQueries] = [most.read(), questions.read()];
    if (![maxParticipants, maxQueries].every(Number.isInteger)) {
      throw new Error("give both as whole numbers");
    }
    const terms = {
      groupRule: rule.read(),
      openToJoin: isOpen.checked,
      showGroupResult: showsResult.checked,
      maxParticipants,
    };
    await session.updateGroup(terms, signal);
    if (maxQueries !== run.maxQueries) await session.update({ maxQueries }, signal);
  });
}

/** @param {Run} run @param {Overview} overview @param {Session} session */
export function closeDialog(run, { wording }, session) {
  if (run.isExternal) return finishDialog(run, session);
  const text =
    "Nobody can then answer or join, and everyone can see the group's choice. The answers given so far count, and you can reopen it.";
  const content = [h("p", {}, wording.turnout), h("p", {}, text)];
  formDialog("Close this run?", content, "Close the run", (signal) => session.stopAsking(signal));
}

/** @param {Person} person @param {Group} group @param {Session} session */
export function personDialog(person, group, session) {
  const participantId = person.id;
  const name = h("input", { value: person.name, required: true, maxlength: LONGEST_NAME });
  const weight = numberField("Weight", person.weight);
  const meaning =
    "Weight 2 counts as much as two people. With 0, their answers are kept but do not count.";
  const content = [
    h("div", { class: "fields" }, h("label", { class: "field" }, "Name", name), weight.element),
    h("p", { class: "soft" }, meaning),
  ];
  const save = (/** @type {AbortSignal} */ signal) => {
    const request = { participantId, displayName: name.value.trim(), weight: weight.read() ?? 1 };
    return session.change("UpdateParticipant", request, signal);
  };
  formDialog(`Edit ${person.name}`, content, "Save", save, (close, signal) => {
    const remove = () => {
      close();
      removeDialog(person, session);
    };
    const askMore = () =>
      session
        .update({ participantId, moreQueries: MORE_QUESTIONS }, signal)
        .then(close, toastError);
    return [
      button("Remove", remove, { class: "quiet" }),
      person.hasFinished &&
        !group.isClosed &&
        button(`Ask ${MORE_QUESTIONS} more`, askMore, { class: "quiet" }),
      h("span", { class: "spacer" }),
    ];
  });
}

/** @param {Person} person @param {Session} session */
function removeDialog({ id, name, answerCount }, session) {
  const text = `Their ${counted(answerCount, "answer")} and their limits will be gone for good, and their links will stop working.`;
  formDialog(`Remove ${name}?`, h("p", {}, text), "Remove", (signal) =>
    session.change("RemoveParticipant", { participantId: id }, signal).catch((error) => {
      if (error.code !== "not_found") throw error; // An earlier attempt has done it.
    }),
  );
}

/** The first time, the owner gives a name and becomes a participant. @param {Session} session */
export async function answerToo(session) {
  const { runId, signal } = session;
  const goOn = () => location.assign(addressOf(runId, { participant: OWNERS_SEAT }));
  try {
    await call("GetRun", { runId, participantId: OWNERS_SEAT }, signal);
    return goOn();
  } catch (error) {
    if (Object(error).code !== "not_found") return toastError(error);
  }
  const name = h("input", { required: true, maxlength: LONGEST_NAME, autocomplete: "name" });
  const content = [
    h("p", {}, "You get questions of your own, and count like any other participant."),
    h("label", { class: "field" }, "Your name", name),
  ];
  formDialog("Answer yourself", content, "Start answering", (life) => {
    const participants = [{ id: OWNERS_SEAT, displayName: name.value.trim() }];
    return session.change("AddParticipants", { participants }, life).then(goOn);
  });
}
