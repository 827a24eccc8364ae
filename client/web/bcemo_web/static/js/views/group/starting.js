// Who decides, as chosen on the start screen for the run that is started next.

import { call, requestId } from "../../api/calls.js";
import { h } from "../../ui/dom.js";
import { alternative } from "../../ui/fields.js";
import { namesField, ruleField } from "./fields.js";

const [names, rule] = [namesField(), ruleField(false)];
const [alone, named, open] = [true, false, false].map((checked) =>
  h("input", { type: "radio", name: "deciders", checked, onchange: showFields }),
);
let startedId = "";

/** There is only one, so that what has been typed into it follows the person from step to step. */
export const decidersFields = h(
  "div",
  { class: "deciders" },
  h(
    "fieldset",
    { class: "alternatives who" },
    h("legend", {}, "Who decides?"),
    alternative(alone, "Only me", "You answer the questions."),
    alternative(named, "People I name", "Each gets a link of their own."),
    alternative(open, "Anyone with the link", "Each gives their name to join."),
  ),
  names.element,
  rule.element,
);
showFields();

function showFields() {
  names.element.hidden = !named.checked;
  rule.element.hidden = alone.checked;
}

/** For those chosen, in place of any that the request names. Gives the run's id.
 * @param {Api.Request<"CreateRun">} given @param {AbortSignal} signal */
export async function createRun(given, signal) {
  const request = { requestId: requestId(), ...given };
  if (!alone.checked) {
    request.participants = named.checked ? names.read() : [];
    request.settings = { ...given.settings, groupRule: rule.read(), openToJoin: open.checked };
  }
  startedId = (await call("CreateRun", request, signal)).run?.id ?? "";
  alone.checked = true; // The names stay, in case the same people decide again.
  showFields();
  return startedId;
}

/** True only once, and only for the run that was started last. @param {string} runId */
export function wasJustStarted(runId) {
  const was = runId === startedId;
  startedId = "";
  return was;
}
