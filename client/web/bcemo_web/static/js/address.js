// The fragment names the run and brings the token. A browser never sends it to a server.

const KEY = "bcemo-token";

/** Gives the run's id. The token moves to this tab's storage, so a copied address holds none. */
export function readAddress() {
  const named = new URLSearchParams(location.hash.slice(1));
  const runId = named.get("run") ?? "";
  if (named.has("token")) {
    setToken(named.get("token") ?? "");
    history.replaceState(null, "", addressOf(runId));
  }
  return runId;
}

/** @param {string} runId @param {string} [secret] */
export function addressOf(runId, secret) {
  const named = new URLSearchParams({
    ...(runId && { run: runId }),
    ...(secret && { token: secret }),
  });
  return `#${named}`;
}

export function token() {
  return sessionStorage.getItem(KEY) ?? "";
}

/** What no header could carry is left out; the server then says that the token is wrong.
 * @param {string} secret */
export function setToken(secret) {
  sessionStorage.setItem(KEY, secret.replace(/[^ -~]/g, "").trim());
}
