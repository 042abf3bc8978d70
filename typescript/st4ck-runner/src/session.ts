// Connects the engine to this process's streams and signals.
import { write } from "@runner-kit/bridge/terminal";
import native from "@runner-kit/native";
import type { Invocation, Output } from "@runner-kit/native/types/replay";
import { showProgress } from "./progress.js";

const SIGNAL_STATUSES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

async function feed(session: native.ReplaySession): Promise<void> {
  try {
    for await (const chunk of process.stdin) await session.write(chunk);
  } catch {
    // Input that breaks off has ended.
  }
  await session.endInput();
}

/** Runs to the end, then exits, since the parent may keep stdin open. */
export async function runSession(invocation: Invocation): Promise<never> {
  const session = new native.ReplaySession(JSON.stringify(invocation));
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

  for (let batch = await session.next(); batch !== null; batch = await session.next()) {
    for (const output of JSON.parse(batch) as Output[]) {
      if (output.kind === "line") await write(process.stdout, `${output.json}\n`);
      else if (output.kind === "progress") showProgress(output.tone, output.text);
      else void feed(session);
    }
  }
  const succeeded = await session.outcome().catch(async (error: Error) => {
    await write(process.stderr, `The engine failed: ${error.message}\n`);
    return false;
  });
  process.exit(signalStatus ?? (succeeded ? 0 : 1));
}
