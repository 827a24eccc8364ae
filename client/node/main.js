// Finishes a bcemo run over the Interact stream, asking the person at the terminal.
import { randomUUID } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { basename, extname } from "node:path";
import { parseArgs } from "node:util";
import { Connection, explain, isRejection, pauseOrThrow } from "./connection.js";
import { ask, recommend, say } from "./terminal.js";

const USAGE =
  "usage: node main.js --server [grpcs://]HOST:PORT [--participant ID] " +
  "[--report FILE.html|.xlsx] (FILE [SHEET...] | --resume RUN)";
const REPORT_FORMATS = { ".html": "REPORT_FORMAT_HTML", ".xlsx": "REPORT_FORMAT_XLSX" };

async function createRun(server, [path, ...sheets]) {
  const file = { name: basename(path), content: await readFile(path), files: {} };
  for (const sheet of sheets) file.files[basename(sheet)] = await readFile(sheet);
  const { request, warning } = await server.call("ReadProblemFile", file);
  if (warning) say(`Warning: ${warning}`);
  const { run } = await server.call("CreateRun", { ...request, requestId: randomUUID() });
  return run.id;
}

/**
 * Opens one stream after another, until the run has finished. In a group, `whose` also has a
 * participantId, unless the token is a participant's own, and it is their part that finishes.
 */
async function finish(server, whose) {
  while (true) {
    const { run } = await server.call("GetRun", whose); // Waits for an unreachable server.
    if (run.state === "RUN_STATE_FINISHED") return;
    const unacknowledged = await interact(server, whose);
    if (!unacknowledged) continue;
    // It may or may not have arrived; its request id makes it count once.
    await server.call("SubmitPreference", unacknowledged).catch((error) => {
      if (!isRejection(error)) throw error;
      say(`Rejected: ${explain(error)}`);
    });
  }
}

/** Asks until the stream ends or breaks. Returns any answer that was not acknowledged. */
async function interact(server, whose) {
  const stream = server.interact();
  let unacknowledged = null;
  stream.write({ start: { ...whose, pageSize: 1 } });
  try {
    for await (const { run, query, acknowledged, rejected } of stream) {
      if (rejected) {
        say(`Rejected: ${rejected.message} (${rejected.reason})`);
        return null; // A new stream begins with whichever query is open now.
      } else if (acknowledged) {
        unacknowledged = null;
      } else if (query && !unacknowledged) {
        // Any change to the run sends the query again, so ignore it while an answer is in flight.
        const answer = await ask(run, query);
        unacknowledged = { ...whose, queryId: query.id, requestId: randomUUID(), answer };
        stream.write({ submit: unacknowledged });
      } else if (run.paused) {
        say(`Paused until the owner retries or resumes. The latest failure: ${run.latestFailure}`);
      } else if (run.state === "RUN_STATE_AWAITING_EVALUATIONS") {
        say(`Waiting for workers, after ${run.evaluationCount} evaluations.`);
      }
    }
  } catch (error) {
    await pauseOrThrow(error);
    say("Reconnecting.");
  } finally {
    stream.cancel();
  }
  return unacknowledged;
}

async function main() {
  const { values, positionals } = parseArgs({
    options: {
      server: { type: "string" },
      resume: { type: "string" },
      participant: { type: "string" },
      report: { type: "string" },
    },
    allowPositionals: true,
  });
  if (!values.server || Boolean(values.resume) === positionals.length > 0) throw new Error(USAGE);
  const format = REPORT_FORMATS[extname(values.report ?? "")];
  if (values.report && !format) throw new Error(USAGE);
  const server = new Connection(values.server, {
    token: process.env.BCEMO_TOKEN?.trim(),
    caFile: process.env.BCEMO_CA_FILE,
  });
  try {
    const runId = values.resume || (await createRun(server, positionals));
    say(`Run ${runId}`);
    await finish(server, { runId, participantId: values.participant });
    // Without a participantId, a group's calls give the result of the whole group.
    const { run, recommendation } = await server.call("GetRecommendation", { runId });
    if (!recommendation) throw new Error(`nothing to recommend: ${run.wording.obstacle}`);
    recommend(run, recommendation);
    if (values.report) {
      const { file } = await server.call("GetReport", { runId, format });
      await writeFile(values.report, file, { flag: "wx" }); // It never replaces a file.
      say(`Wrote ${values.report}`);
    }
  } finally {
    server.close();
  }
}

try {
  await main();
} catch (error) {
  say(`Error: ${explain(error)}`, process.stderr);
  process.exitCode = 1;
} finally {
  process.stdin.destroy(); // Otherwise it would keep the process waiting for more lines.
}
