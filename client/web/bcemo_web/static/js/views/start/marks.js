// What the person has said of each column, and the choices that it amounts to.

/**
 * @typedef {"" | "minimize" | "maximize" | "target" | "grades" | "label" | "picture" | "hide"} Role
 * @typedef {{excluded: Set<string>, lower: string, upper: string, contains: string}} Filter
 * @typedef {{role: Role, target: string, order: string[], filter: Filter | null}} Mark `order` has
 * the words as they were last arranged, the best first.
 */

/** @type {Role[]} */
const CRITERIA = ["minimize", "maximize", "target", "grades"];
/** @type {Record<string, Role>} */
const SUGGESTED = {
  COLUMN_ROLE_MINIMIZE: "minimize",
  COLUMN_ROLE_MAXIMIZE: "maximize",
  COLUMN_ROLE_GRADED: "grades",
  COLUMN_ROLE_LABEL: "label",
  COLUMN_ROLE_PICTURE: "picture",
};

/** @returns {Mark} */
export const blankMark = () => ({ role: "", target: "", order: [], filter: null });
export const isCriterion = (/** @type {Mark} */ { role }) => CRITERIA.includes(role);
export const suggestedRole = (/** @type {Api.Column} */ column) =>
  SUGGESTED[column.suggestedRole ?? ""] ?? "";

/** The roles that suit a column, each with its name. @param {Api.Column} column @returns {Map<Role, string>} */
export function rolesOf({ type }) {
  /** @type {Record<string, [Role, string][]>} */
  const ofType = {
    COLUMN_TYPE_NUMBER: [
      ["maximize", "Higher is better"],
      ["minimize", "Lower is better"],
      ["target", "Near a target"],
    ],
    COLUMN_TYPE_YES_NO: [
      ["maximize", "Yes is better"],
      ["minimize", "No is better"],
    ],
    COLUMN_TYPE_WORDS: [["grades", "Graded"]],
  };
  const roles = new Map([["", "Just show it"], ...(ofType[type ?? ""] ?? []), ["label", "Label"]]);
  if (/WORDS|TEXT|PICTURE/.test(type ?? "")) roles.set("picture", "Picture");
  return /** @type {Map<Role, string>} */ (roles.set("hide", "Hide it"));
}

/** Its words, the best first. @param {Api.Column} column @param {Mark} mark */
export function wordsOf({ words = [], ordered }, { order }) {
  const texts = words.map(({ text = "" }) => text);
  const arranged = order.filter((word) => texts.includes(word));
  return [...new Set([...arranged, ...(ordered ? texts.reverse() : texts)])];
}

/** Without one, options would go by their row numbers, so a suggested one stands in.
 * @param {[Api.Column, Mark][]} marked */
export function labelsOf(marked) {
  const chosen = marked.filter(([, { role }]) => role === "label");
  const suggested = marked.filter(
    ([column, { role }]) => !role && suggestedRole(column) === "label",
  );
  return (chosen.length ? chosen : suggested).map(([{ name = "" }]) => name);
}

/** @param {[Api.Column, Mark][]} marked @returns {Api.Choices} */
export function choicesOf(marked) {
  const having = (/** @type {Role} */ role) => marked.filter(([, mark]) => mark.role === role);
  const names = (/** @type {Role} */ role) => having(role).map(([{ name = "" }]) => name);
  return {
    minimize: names("minimize"),
    maximize: names("maximize"),
    grades: having("grades").map(([column, mark]) => ({
      column: column.name,
      words: wordsOf(column, mark).reverse(),
    })),
    target: having("target")
      .filter(([, { target }]) => target.trim())
      .map(([{ name }, { target }]) => ({ column: name, value: target })),
    where: marked.flatMap(([column, { filter }]) => (filter ? conditions(column, filter) : [])),
    label: labelsOf(marked),
    hide: names("hide"),
    picture: names("picture")[0],
  };
}

/** @param {Api.Column} column @param {Filter} filter */
function conditions({ name, words = [], type }, { excluded, lower, upper, contains }) {
  const texts = words.map(({ text = "" }) => text);
  const { out = [], kept = [] } = Object.groupBy(texts, (t) => (excluded.has(t) ? "out" : "kept"));
  // A run says why rows were left out, so the shorter way to put it is taken.
  const namesKept = kept.length && (kept.length < out.length || type === "COLUMN_TYPE_YES_NO");
  return [
    namesKept && out.length ? { operator: "=", values: kept } : { operator: "!=", values: out },
    { operator: ">=", values: [lower.trim()] },
    { operator: "<=", values: [upper.trim()] },
    { operator: "contains", values: [contains.trim()] },
  ]
    .filter(({ values }) => values.some(Boolean))
    .map((condition) => ({ column: name, ...condition }));
}

/** As protobuf merges messages: lists are joined, and an empty text changes nothing. @param {Api.Choices[]} all @returns {Api.Choices} */
export function merged(all) {
  /** @type {Record<string, unknown>} */
  const sum = {};
  for (const [key, value] of all.flatMap(Object.entries)) {
    if (value === "" || value === undefined) continue;
    sum[key] = Array.isArray(value) ? [sum[key] ?? [], value].flat() : value;
  }
  return sum;
}
