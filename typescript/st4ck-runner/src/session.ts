// Connects the engine to this process's streams and signals.
import { type AgentOptions, type Invocation, outputOf, startSession } from "@runner-kit/internal/replay";
import { type Reporter, reportersOf, writeReports } from "@runner-kit/internal/reporters";
import { SIGNAL_STATUSES, write } from "@runner-kit/internal/terminal";
import type native from "@runner-kit/native";
import type { Case } from "@runner-kit/native/types/replay";
import { showProgress } from "./progress.js";

async function feed(session: native.ReplaySession): Promise<void> {
  try {
    for await (const chunk of process.stdin) await session.write(chunk);
  } catch {
    // Input that breaks off has ended.
  }
  await session.endInput();
}

/** Runs to the end, then exits, since the parent may keep stdin open. */
export async function runSession(invocation: Invocation & AgentOptions & { reporter?: Reporter[] }): Promise<never> {
  const reporter = reportersOf(invocation);
  const session = startSession({ ...invocation, evidence: reporter !== undefined });
  const cases: Case[] = [];
  let signalStatus: number | undefined;
  for (const [signal, status] of Object.entries(SIGNAL_STATUSES)) {
    process.on(signal, () => {
      if (signalStatus) process.exit(status);
      signalStatus = status;
      session.interrupt();
    });
  }
  // A recording is still saved when its parent has gone.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

  for await (const output of outputOf(session)) {
    if (output.kind === "line") await write(process.stdout, `${output.json}\n`);
    else if (output.kind === "progress") showProgress(output.tone, output.text);
    else if (output.kind === "case") cases.push(output.case);
    else void feed(session);
  }
  const succeeded = await session.outcome().catch(async (error: Error) => {
    await write(process.stderr, `The engine failed: ${error.message}\n`);
    return false;
  });
  const isReported = writeReports(reporter, "Recorded tests", cases);
  process.exit(signalStatus ?? (succeeded && isReported ? 0 : 1));
}
