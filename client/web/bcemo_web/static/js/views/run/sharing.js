// Links that let someone else answer.

import { addressOf } from "../../address.js";
import { call, requestId } from "../../api/calls.js";
import { button, h, redraw } from "../../ui/dom.js";
import { DATE_AND_TIME } from "../../ui/format.js";
import { dialog, toastError } from "../../ui/overlays.js";

/** @import { Run } from "../../api/messages.js" */

const LINK_LIFETIME_DAYS = 30;
const SECONDS_PER_DAY = 86_400;

/** Only an owner can share, and not a loopback address, which nobody else could open. @param {Api.Reply<"GetAccess">} access */
export function canShare({ role, open, publicUrl }) {
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
  return !role && !open && (Boolean(publicUrl) || !isLocal);
}

/** @param {Run} run @param {Api.Reply<"GetAccess">} access */
export function shareDialog(run, access) {
  dialog("Share this run", (_, signal) => sharing(run, access, signal));
}

/** @param {Run} run @param {Api.Reply<"GetAccess">} access @param {AbortSignal} signal */
function sharing({ id: runId }, { publicUrl }, signal) {
  const [newLink, links] = [h("div"), h("ul", { class: "links" })];

  async function create() {
    const lifetime = /** @type {const} */ (`${LINK_LIFETIME_DAYS * SECONDS_PER_DAY}s`);
    const { secret } = await call(
      "CreateRunToken",
      { runId, role: "ROLE_DECISION_MAKER", lifetime, requestId: requestId() },
      signal,
    );
    const value = new URL(addressOf(runId, secret), publicUrl || location.href).href;
    const input = h("input", { readonly: true, value, onfocus: () => input.select() });
    redraw(newLink, h("label", { class: "field" }, "Copy it now; it is shown only once", input));
    input.focus();
    await list();
  }

  /** @param {string | undefined} tokenId */
  async function revoke(tokenId) {
    await call("RevokeRunToken", { runId, tokenId }, signal);
    redraw(newLink);
    await list();
  }

  async function list() {
    const { tokens = [] } = await call("ListRunTokens", { runId, pageSize: 1000 }, signal);
    const working = tokens.filter(
      ({ role, revoked, expireTime }) =>
        role === "ROLE_DECISION_MAKER" &&
        !revoked &&
        !(expireTime && new Date(expireTime) < new Date()),
    );
    redraw(
      links,
      working.map(({ id, createTime = "" }) =>
        h(
          "li",
          {},
          `Link of ${DATE_AND_TIME.format(new Date(createTime))}`,
          button("Withdraw", () => revoke(id).catch(toastError), {
            class: "quiet",
            "data-key": id,
          }),
        ),
      ),
    );
  }

  list().catch(toastError);
  return [
    h(
      "p",
      {},
      `For ${LINK_LIFETIME_DAYS} days, anyone with the link can see this run and answer its questions. They cannot see your other runs.`,
    ),
    button("Create a link", () => create().catch(toastError), { class: "primary" }),
    newLink,
    links,
  ];
}
