// A table on its way to becoming a run. It keeps the server's preview in step with the choices.

import { call } from "../../api/calls.js";
import { sentence } from "../../ui/format.js";
import { createRun } from "../group/starting.js";
import { base64, imageAt, shrunk } from "./files.js";
import { blankMark, choicesOf, isCriterion, merged } from "./marks.js";

/** @import { Mark } from "./marks.js" */

const PAUSE_MS = 350; // After a change, so that a large file is not sent again for each keystroke.
// An answer to one of these changes the table, and so undoes the answers that come after it.
const LAYOUT_QUESTIONS = ["sheet", "encoding", "header"];
const GAPS = "gaps"; // This question is asked, with its current figures, for as long as it applies.

/** Dispatches "change" whenever there is something new to show. */
export class Draft extends EventTarget {
  /** @type {Api.Preview} */
  preview = {};
  /** @type {Map<string, {question: Api.Question, index: number}>} By the question's id. */
  answers = new Map();
  /** @type {Api.Choices} What the person has set under "How the file is read". */
  reading = {};
  /** @type {File[]} */
  images = [];
  trouble = "";
  isStale = true;
  /** @type {Api.Column[]} Those that the choices may name. There are none after a change of layout. */
  #columns = [];
  #timer = 0;
  #loading = new AbortController();

  /** @param {string} name @param {string} content In base64. @param {Map<string, Mark>} marks By column. */
  constructor(name, content, marks = new Map()) {
    super();
    this.name = name;
    this.content = content;
    this.marks = marks;
  }

  /** @param {Api.Column} column */
  markOf({ name = "" }) {
    if (!this.marks.has(name)) this.marks.set(name, blankMark());
    return /** @type {Mark} */ (this.marks.get(name));
  }

  /** @returns {[Api.Column, Mark][]} */
  get marked() {
    return this.#columns.map((column) => [column, this.markOf(column)]);
  }

  /** The server's, and those that it no longer asks because they have been answered. */
  get questions() {
    const asked = new Map(this.preview.questions?.map((question) => [question.id, question]));
    for (const [id, { question }] of this.answers) if (id !== GAPS) asked.set(id, question);
    return [...asked.values()];
  }

  get openQuestions() {
    return this.questions.filter(({ id = "", assumed }) => !assumed && !this.answers.has(id));
  }

  /** @param {Api.Question} question @param {number} index */
  answer(question, index) {
    const place = LAYOUT_QUESTIONS.indexOf(question.id ?? "");
    if (place >= 0) this.#forgetLayout(LAYOUT_QUESTIONS.slice(0, place));
    this.answers.set(question.id ?? "", { question, index });
    this.changed();
  }

  /** @param {Api.Choices} reading */
  readAs(reading) {
    const { header, separator } = this.reading;
    if (reading.header !== header || reading.separator !== separator) {
      this.#forgetLayout(LAYOUT_QUESTIONS.slice(0, -1));
    }
    this.reading = reading;
    this.changed();
  }

  /** To be called after any change to a mark. */
  changed() {
    this.isStale = true;
    this.stop();
    this.#timer = setTimeout(() => this.refresh(), PAUSE_MS);
    this.dispatchEvent(new Event("change"));
  }

  stop() {
    clearTimeout(this.#timer);
    this.#loading.abort();
  }

  /** A refusal is left in `trouble`. @returns {Promise<void>} */
  async refresh() {
    this.stop();
    this.#loading = new AbortController();
    const [{ signal }, knewColumns] = [this.#loading, this.#columns.length > 0];
    try {
      const { preview = {} } = await call("PreviewTable", { file: this.#file() }, signal);
      [this.preview, this.#columns, this.trouble] = [preview, preview.columns ?? [], ""];
    } catch (error) {
      if (signal.aborted) return;
      this.trouble = explained(error);
    }
    // Marks that were made before the columns changed apply again where the names are the same.
    if (!knewColumns && this.marked.some(([, { role, filter }]) => role || filter)) {
      return this.refresh();
    }
    this.isStale = false;
    this.dispatchEvent(new Event("change"));
  }

  /** Whether a fresh preview may ask something that CreateRun would settle by itself. */
  get mayAskMore() {
    const hasGaps = this.marked.some(([column, mark]) => isCriterion(mark) && column.missingCount);
    const hasPictures = this.marked.some(([, { role }]) => role === "picture");
    const hadDoubts = this.questions.length > 0 || this.preview.fault || this.trouble;
    return this.isStale && Boolean(hasGaps || hasPictures || hadDoubts || !this.#columns.length);
  }

  /** Gives the run's id. @param {AbortSignal} signal */
  async createRun(signal) {
    this.stop();
    const { sheet, header = 0, pictureFiles = [] } = this.preview;
    /** @type {Record<string, string>} */
    const pictures = {};
    for (const path of pictureFiles) {
      const image = imageAt(path, this.images);
      if (image) pictures[path] = await base64(await shrunk(image));
    }
    const tableFile = { ...this.#file({ sheet, header }), pictures };
    return createRun({ tableFile }, signal);
  }

  /** @param {Api.Choices} [found] */
  #file(found = {}) {
    const answers = [...this.answers.values()].map(
      ({ question, index }) => question.answers?.[index].choices ?? {},
    );
    const choices = merged([choicesOf(this.marked), ...answers, this.reading, found]);
    return { name: this.name, content: this.content, choices };
  }

  /** @param {string[]} kept The ids of the answers that still hold. */
  #forgetLayout(kept) {
    this.#columns = [];
    for (const id of this.answers.keys()) if (!kept.includes(id)) this.answers.delete(id);
  }
}

/** Without the name of the request's field. @param {unknown} error */
export function explained(error) {
  const message = error instanceof Error ? error.message : String(error);
  return sentence(message.replace(/^(table_)?file[\w.]*: /, ""));
}
