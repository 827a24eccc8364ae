// Whether the server can be reached, and which of the person's changes it has not yet confirmed.

/** @type {Partial<Record<Api.Method, string>>} */
const CHANGE_NAMES = {
  CreateRun: "starting the run",
  DeleteRun: "deleting the run",
  SubmitPreference: "your answer",
  RetractPreference: "taking the answer back",
  Step: "finishing",
  UpdateRows: "the change to the rows",
  JoinRun: "your joining",
  AddParticipants: "adding the people",
  RemoveParticipant: "removing the participant",
  CreateRunToken: "creating the link",
  RevokeRunToken: "withdrawing the link",
};

/** Dispatches "change" whenever its state changes, and "abandon", with the change's name as `detail`,
 * when one is given up before the server has replied. */
class Connection extends EventTarget {
  /** @type {Map<object, boolean>} The calls that are in trouble, and whether nothing replies to each. */
  #failing = new Map();
  /** @type {string[]} The names of the changes that are on their way. */
  unconfirmed = [];

  get isOffline() {
    return this.#failing.size > 0;
  }

  /** Whether the server is gone, and not just slow or busy. */
  get isUnreachable() {
    return [...this.#failing.values()].includes(true);
  }

  /** @param {object} call @param {boolean} isUnreachable */
  noteTrouble(call, isUnreachable) {
    this.#failing.set(call, isUnreachable);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {object} call */
  clearTrouble(call) {
    if (this.#failing.delete(call)) this.dispatchEvent(new Event("change"));
  }

  /** Follows a call that changes something.
   * @template Reply @param {Api.Method} method @param {AbortSignal} signal @param {Promise<Reply>} reply */
  async follow(method, signal, reply) {
    const name = CHANGE_NAMES[method] ?? "your change";
    this.unconfirmed.push(name);
    this.dispatchEvent(new Event("change"));
    try {
      return await reply;
    } catch (error) {
      // A token that has stopped working ends the view, and with it any other word of the change.
      const isLost = signal.aborted || Object(error).code === "unauthenticated";
      if (isLost) this.dispatchEvent(new CustomEvent("abandon", { detail: name }));
      throw error;
    } finally {
      this.unconfirmed.splice(this.unconfirmed.indexOf(name), 1);
      this.dispatchEvent(new Event("change"));
    }
  }
}

export const connection = new Connection();
