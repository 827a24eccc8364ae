// The page as a notebook shows it. Any site may frame this address, so here the page acts only on
// the ticket that it is given, and never with a token that the person has used elsewhere.

export const isFramed = location.search === "?frame";
export const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket") ?? "";

// The token is kept under its ticket, since a notebook loads a frame anew when it moves a cell.
const STORAGE_KEY = `bcemo-frame ${ticket}`;
let secret = (isFramed && storage()?.getItem(STORAGE_KEY)) || ticket.replace(/[^ -~]/g, "");

/** The ticket, until it has been redeemed. */
export const frameToken = () => secret;

/** @param {string} redeemed */
export function setFrameToken(redeemed) {
  secret = redeemed;
  storage()?.setItem(STORAGE_KEY, redeemed);
}

/** A browser that blocks third-party cookies may deny a frame its storage. */
function storage() {
  try {
    return sessionStorage;
  } catch {
    return null;
  }
}
