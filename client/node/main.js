// Finishes a bcemo run over the Interact stream, asking the person at the terminal.
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { Connection, explain, isRejection, pauseOrThrow } from "./connection.js";
import { ask, recommend, say } from "./terminal.js";

const USAGE = "usage: node main.js --server [grpcs://]HOST:PORT (FILE [SHEET...] | --resume RUN)";

async function createRun(server, [path, ...sheets]) {
  const file = { name: basename(path), content: await readFile(path), files: {} };
  for (const sheet of sheets) file.files[basename(sheet)] = await readFile(sheet);
  const { request, warning } = await server.call("ReadProblemFile", file);
  if (warning) say(`Warning: ${warning}`);
  const { run } = await server.call("CreateRun", { ...request, requestId: randomUUID() });
  return run.id;
}

/** Opens one stream after another, until the run has finished. */
async function finish(server, runId) {
  while (true) {
    const { run } = await server.call("GetRun", { runId }); // Waits for an unreachable server.
    if (run.state === "RUN_STATE_FINISHED") return;
    const unacknowledged = await interact(server, runId);
    if (!unacknowledged) continue;
    // It may or may not have arrived; its request id makes it count once.
    await server.call("SubmitPreference", unacknowledged).catch((error) => {
      if (!isRejection(error)) throw error;
      say(`Rejected: ${explain(error)}`);
    });
  }
}

/** Asks until the stream ends or breaks. Returns any answer that was not acknowledged. */
async function interact(server, runId) {
  const stream = server.interact();
  let unacknowledged = null;
  stream.write({ start: { runId, pageSize: 1 } });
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
        unacknowledged = { runId, queryId: query.id, requestId: randomUUID(), answer };
        stream.write({ submit: unacknowledged });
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
    options: { server: { type: "string" }, resume: { type: "string" } },
    allowPositionals: true,
  });
  if (!values.server || Boolean(values.resume) === positionals.length > 0) throw new Error(USAGE);
  const server = new Connection(values.server, {
    token: process.env.BCEMO_TOKEN?.trim(),
    caFile: process.env.BCEMO_CA_FILE,
  });
  try {
    const runId = values.resume || (await createRun(server, positionals));
    say(`Run ${runId}`);
    await finish(server, runId);
    const { run, recommendation } = await server.call("GetRecommendation", { runId });
    if (!recommendation) {
      const causes = [...run.unmetConstraints, ...run.unmetLimits, run.latestFailure];
      const isImpossible = run.searchStatus === "SEARCH_STATUS_PROVEN_IMPOSSIBLE";
      const why = [isImpossible ? run.searchStatus : run.finishReason, ...causes]
        .filter(Boolean)
        .join(", ");
      throw new Error(`nothing to recommend: ${why}`);
    }
    recommend(run, recommendation.solution);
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
