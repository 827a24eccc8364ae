// Links that let someone else answer.

import { addressOf } from "../../address.js";
import { allPages, call, requestId } from "../../api/calls.js";
import { button, h, redraw } from "../../ui/dom.js";
import { copyable } from "../../ui/fields.js";
import { DATE_AND_TIME } from "../../ui/format.js";
import { dialog, toastError } from "../../ui/overlays.js";
import { LONGEST_NAME } from "./managing.js";

/** @import { Run } from "../../api/messages.js" */
/** @typedef {NonNullable<Api.Reply<"CreateRunToken">["token"]>} Token */
/** @typedef {Api.Reply<"GetAccess">} Access */
/** @typedef {{role: Token["role"], person?: {id: string}}} Holder Whom a link is for. */

const LIFETIMES = { 1: "1 day", 7: "7 days", 30: "30 days", 365: "1 year" };
export const USUAL_DAYS = 30;
const SECONDS_PER_DAY = 86_400;
const GUESTS_RIGHTS =
  "Whoever has a link can see this run and download its results, answer its questions, take back any answer, set limits, and finish it. They cannot delete it, or see your other runs.";

/** @param {Run} run @param {Access} access */
export function shareDialog(run, access) {
  dialog("Share this run", (_, signal) => {
    if (access.temporary) return onlyForOneself();
    const controls = linkControls(run.id, { role: "ROLE_DECISION_MAKER" }, access, signal);
    return [!access.open && h("p", {}, GUESTS_RIGHTS), ...controls];
  });
}

/** Makes, lists and withdraws one holder's links.
 * @param {string} runId @param {Holder} holder @param {Access} access @param {AbortSignal} signal */
export function linkControls(runId, holder, access, signal) {
  if (!access.open) return [localNotice(access), ...links(runId, holder, access, signal)];
  const label = isForGroup(holder) ? "The link" : "This run's address";
  return [openNotice(), localNotice(access), copyable(label, linkTo(runId, holder, access))];
}

/** @param {string} runId @param {Holder} holder @param {Access} access @param {AbortSignal} signal */
export async function newLink(
  runId,
  holder,
  access,
  signal,
  { name = "", days = USUAL_DAYS } = {},
) {
  if (access.open) return { address: linkTo(runId, holder, access) };
  const request = {
    runId,
    role: holder.role,
    participantId: holder.person?.id,
    lifetime: /** @type {const} */ (`${days * SECONDS_PER_DAY}s`),
    displayName: name,
    requestId: requestId(),
  };
  const { token, secret } = await call("CreateRunToken", request, signal);
  return { tokenId: token?.id, address: linkTo(runId, holder, access, secret) };
}

/** @param {string} runId @param {Holder} holder @param {Access} access @param {string} [token] */
function linkTo(runId, { role, person }, access, token) {
  const who = { participant: person?.id, join: role === "ROLE_INVITATION" ? "1" : "" };
  return new URL(addressOf(runId, token ? { token } : who), pageOf(access)).href;
}

/** @param {Access} access */
const pageOf = ({ publicUrl }) => new URL(publicUrl || location.href);

/** @param {Holder} holder */
const isForGroup = ({ role, person }) => role === "ROLE_INVITATION" || person !== undefined;

function onlyForOneself() {
  return [
    h("p", {}, "This page is served by your own bcemo command, which nobody else can reach."),
    h(
      "p",
      {},
      "To let others answer, start ",
      h("code", {}, "bcemo-server"),
      " on a computer that they can reach, and share from its page. To show them the result, send them a download.",
    ),
  ];
}

export const openNotice = () =>
  h(
    "p",
    {},
    "This server asks for no token. Whoever can reach it can open, change and delete all its runs.",
  );

/** @param {Access} access */
export function localNotice(access) {
  if (!/^(localhost|127\.[\d.]+|\[::1\])$/.test(pageOf(access).hostname)) return null;
  return h(
    "p",
    { class: "notice" },
    "A link to this address works only on this computer. For others, start the server with ",
    h("code", {}, "--host"),
    " or, behind a proxy, ",
    h("code", {}, "--public-url"),
    ".",
  );
}

/** @param {string} runId @param {Holder} holder @param {Access} access @param {AbortSignal} signal */
function links(runId, holder, access, signal) {
  const list = h("ul", { class: "links" });
  /** @type {Map<string | undefined, string>} The addresses of those made here, by their token's id. */
  const made = new Map();

  /** @param {string} [name] @param {number} [days] */
  async function create(name, days) {
    const { tokenId, address } = await newLink(runId, holder, access, signal, { name, days });
    made.set(tokenId, address);
    await show();
    list.querySelector("input")?.focus();
  }

  /** @param {Token} token */
  async function withdraw({ id }) {
    await call("RevokeRunToken", { runId, tokenId: id }, signal);
    await show();
  }

  async function show() {
    const pages = await allPages("ListRunTokens", { runId, pageSize: 1000 }, signal);
    const working = pages
      .flatMap(({ tokens = [] }) => tokens)
      .filter((token) => isWorkingLink(token, holder));
    const entries = working.map((token) =>
      entry(token, made.get(token.id), () => withdraw(token).catch(toastError)),
    );
    redraw(list, entries.reverse());
    return working.length;
  }

  // In a group it is plain whom a link is for, so the first needs no asking.
  show()
    .then((count) => (!count && isForGroup(holder) ? create() : undefined))
    .catch(toastError);
  const form = newLinkForm(create, !isForGroup(holder));
  return isForGroup(holder) ? [list, form] : [form, list];
}

/** @param {Token} token @param {Holder} holder */
const isWorkingLink = ({ role, participantId, revoked, expireTime }, holder) =>
  role === holder.role &&
  participantId === holder.person?.id &&
  !revoked &&
  !(expireTime && new Date(expireTime) < new Date());

/** @param {(name: string, days: number) => Promise<void>} create @param {boolean} asksName */
function newLinkForm(create, asksName) {
  const name = h("input", {
    maxlength: LONGEST_NAME,
    placeholder: "Optional",
    autocomplete: "off",
  });
  const choices = Object.entries(LIFETIMES).map(([value, text]) =>
    h("option", { value, selected: Number(value) === USUAL_DAYS }, text),
  );
  const days = h("select", {}, choices);
  const send = asksName
    ? h("button", { class: "primary" }, "Create a link")
    : h("button", {}, "Create another link");
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    send.disabled = true;
    await create(name.value.trim(), Number(days.value)).then(() => (name.value = ""), toastError);
    send.disabled = false;
  };
  const lifetime = h("label", { class: "field" }, "Works for", days);
  if (!asksName) return h("form", { onsubmit }, h("div", { class: "fields" }, lifetime, send));
  const fields = [h("label", { class: "field" }, "Who is it for?", name), lifetime];
  return h("form", { onsubmit }, h("div", { class: "fields" }, fields), send);
}

/** @param {Token} token @param {string | undefined} address @param {() => void} withdraw */
function entry({ id, displayName, createTime = "", expireTime }, address, withdraw) {
  const name = displayName || `Link of ${DATE_AND_TIME.format(new Date(createTime))}`;
  const end = expireTime
    ? `Until ${DATE_AND_TIME.format(new Date(expireTime))}`
    : "Does not expire";
  return h(
    "li",
    { "data-key": id },
    h("p", {}, h("strong", {}, name), h("span", { class: "soft" }, end)),
    button("Withdraw", withdraw, { class: "quiet", "data-key": `withdraw ${id}` }),
    address !== undefined && copyable("Copy it now; it is shown only once", address),
  );
}
