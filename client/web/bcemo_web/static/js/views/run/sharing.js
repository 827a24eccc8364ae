// Links that let someone else answer.

import { addressOf } from "../../address.js";
import { allPages, call, requestId } from "../../api/calls.js";
import { button, h, redraw } from "../../ui/dom.js";
import { DATE_AND_TIME } from "../../ui/format.js";
import { dialog, toast, toastError } from "../../ui/overlays.js";
import { LONGEST_NAME } from "./managing.js";

/** @import { Run } from "../../api/messages.js" */
/** @typedef {NonNullable<Api.Reply<"CreateRunToken">["token"]>} Token */

const LIFETIMES = { 1: "1 day", 7: "7 days", 30: "30 days", 365: "1 year" };
const USUAL_DAYS = "30";
const SECONDS_PER_DAY = 86_400;
const GUESTS_RIGHTS =
  "Whoever has a link can see this run and download its results, answer its questions, take back any answer, set limits, and finish it. They cannot delete it, or see your other runs.";

/** @param {Run} run @param {Api.Reply<"GetAccess">} access */
export function shareDialog(run, { open, temporary, publicUrl }) {
  const page = publicUrl || location.href;
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(page).hostname);
  dialog("Share this run", (_, signal) => {
    if (temporary) return onlyForOneself();
    if (open) return openToAll(new URL(addressOf(run.id), page).href, isLocal);
    return [h("p", {}, GUESTS_RIGHTS), isLocal && localNotice(), links(run.id, page, signal)];
  });
}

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

/** @param {string} address @param {boolean} isLocal */
function openToAll(address, isLocal) {
  return [
    h(
      "p",
      {},
      "This server asks for no token. Whoever can reach it can open, change and delete all its runs.",
    ),
    isLocal && localNotice(),
    copyable("This run's address", address),
  ];
}

function localNotice() {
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

/** @param {string} runId @param {string} page @param {AbortSignal} signal */
function links(runId, page, signal) {
  const list = h("ul", { class: "links" });
  /** @type {Map<string | undefined, string>} The addresses of those made here, by their token's id. */
  const made = new Map();

  /** @param {string} displayName @param {number} days */
  async function create(displayName, days) {
    const lifetime = /** @type {const} */ (`${days * SECONDS_PER_DAY}s`);
    const role = /** @type {const} */ ("ROLE_DECISION_MAKER");
    const request = { runId, role, lifetime, displayName, requestId: requestId() };
    const { token, secret } = await call("CreateRunToken", request, signal);
    made.set(token?.id, new URL(addressOf(runId, secret), page).href);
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
    const working = pages.flatMap(({ tokens = [] }) => tokens).filter(isWorkingLink);
    const entries = working.map((token) =>
      entry(token, made.get(token.id), () => withdraw(token).catch(toastError)),
    );
    redraw(list, entries.reverse());
  }

  show().catch(toastError);
  return [newLinkForm(create), list];
}

/** @param {Token} token */
const isWorkingLink = ({ role, revoked, expireTime }) =>
  role === "ROLE_DECISION_MAKER" && !revoked && !(expireTime && new Date(expireTime) < new Date());

/** @param {(name: string, days: number) => Promise<void>} create */
function newLinkForm(create) {
  const name = h("input", {
    maxlength: LONGEST_NAME,
    placeholder: "Optional",
    autocomplete: "off",
  });
  const choices = Object.entries(LIFETIMES).map(([value, text]) =>
    h("option", { value, selected: value === USUAL_DAYS }, text),
  );
  const days = h("select", {}, choices);
  const send = h("button", { class: "primary" }, "Create a link");
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    send.disabled = true;
    await create(name.value.trim(), Number(days.value)).then(() => (name.value = ""), toastError);
    send.disabled = false;
  };
  const fields = [
    h("label", { class: "field" }, "Who is it for?", name),
    h("label", { class: "field" }, "Works for", days),
  ];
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

/** @param {string} label @param {string} value */
function copyable(label, value) {
  const input = h("input", { readonly: true, value, onfocus: () => input.select() });
  async function copy() {
    input.select();
    // Browsers offer the clipboard's own interface only over HTTPS and on loopback.
    const isCopied = await navigator.clipboard?.writeText(value).then(
      () => true,
      () => false,
    );
    toast(
      isCopied || document.execCommand("copy") ? "The link is copied." : "Copy the selected text.",
    );
  }
  return h(
    "div",
    { class: "copyable" },
    h("label", { class: "field" }, label, input),
    button("Copy", copy),
  );
}
