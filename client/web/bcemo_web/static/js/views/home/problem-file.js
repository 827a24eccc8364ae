// A new run from a problem file.

import { call } from "../../api/calls.js";
import { toast } from "../../ui/overlays.js";
import { createRun } from "../group/starting.js";
import { base64, isProblem } from "../start/files.js";

const MOST_BYTES = 3_000_000; // In base64, this nearly fills the 4 MiB that a request may have.

/** Gives the run's id. @param {File[]} files A problem file, and any files that it reads. @param {AbortSignal} signal */
export async function runFromProblem(files, signal) {
  const [problem, ...others] = files.filter(isProblem);
  if (others.length) throw new Error(`choose one problem file, not also ${others[0].name}`);
  if (files.reduce((bytes, { size }) => bytes + size, 0) > MOST_BYTES) {
    throw new Error("over 3 MB; open it with: bcemo run FILE --web");
  }
  const beside = files
    .filter((file) => file !== problem)
    .map(async (file) => [file.name, await base64(file)]);
  const request = {
    name: problem.name,
    content: await base64(problem),
    files: Object.fromEntries(await Promise.all(beside)),
  };
  const read = await call("ReadProblemFile", request, signal);
  const runId = await createRun(read.request ?? {}, signal);
  if (read.warning) toast(`${problem.name}: ${read.warning}.`);
  return runId;
}
