// The inside of a worker process.
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { optionsJson } from "@runner-kit/internal/json";
import { OpenCall } from "@runner-kit/internal/open-call";
import native from "@runner-kit/native";
import type { Call, Returned } from "@runner-kit/native/types/runner";
import { type Catalog, localCatalog } from "../catalog.js";
import { describeThrown } from "../invoke.js";
import { lateEvidenceOf } from "../late-evidence.js";
import { loaderFor, loadRunners } from "../load.js";
import { hideSecrets, maskWrites } from "../masking.js";
import { currentScope, followScopes } from "../scope.js";
import { explainThrown } from "../thrown.js";
import type { Order, Project, Reply, StopReply } from "./worker.js";

/** How long an aborted runner gets to act on its signal. */
const ABORT_TIMEOUT_MS = 200;

let catalog: Catalog | undefined;
let active: { call: OpenCall; run?: Call; done?: Promise<unknown> } | undefined;

/** A runner's file may have set variables that the engine's process lacks. */
function addVariables(returned: Partial<Returned> | undefined): void {
  if (!returned) return;
  returned.secrets = { passwords: [], addresses: [], ...returned.secrets, variables: native.secretVariables() };
}

function hidden(text: string): string {
  return hideSecrets(text, false, currentScope(), active?.run?.input);
}

function sendStopReply(stopReply: StopReply): Promise<unknown> {
  return new Promise((sent) => process.send?.({ runnersStopReply: stopReply }, undefined, undefined, sent));
}

function send(reply: Reply): void {
  if (active?.run) addVariables(Object(reply.value).returned);
  active = undefined;
  process.send?.({ runners: reply }, undefined, undefined, () => {});
}

/** Gives the configuration as JSON. */
async function load({ files, configPath }: Project): Promise<string> {
  const loader = loaderFor(files);
  const runners = await loadRunners(files, loader);
  catalog = localCatalog(() => runners);
  try {
    const config = configPath ? (await loader(configPath)).default : {};
    if (config === undefined) throw new Error("it has no default export");
    return optionsJson(config);
  } catch (error) {
    throw new Error(`${configPath}: ${explainThrown(error)}`);
  }
}

/** Playwright closes its browser as the process exits. */
async function stop(wantsEvidence: boolean): Promise<void> {
  const { call, run, done } = { ...active };
  call?.abort();
  const pending = wantsEvidence && run ? lateEvidenceOf(run.id) : undefined;
  if (pending) void sendStopReply({ isTakingEvidence: true });
  const lateEvidence = await pending;
  addVariables(lateEvidence);
  await sendStopReply({ lateEvidence });
  await Promise.race([done, sleep(ABORT_TIMEOUT_MS)]);
  process.exit(0);
}

async function obey(order: Exclude<Order, { ask: "stop" }>, call: OpenCall): Promise<void> {
  const work = async (): Promise<unknown> => (order.ask === "load" ? load(order) : catalog?.(order, call));
  const reply = await work().then(
    (value): Reply => ({ value }),
    (error): Reply => ({ thrown: hidden(explainThrown(error)) }),
  );
  // A rejection that the runner left unhandled is reported by now.
  await nextTurn();
  if (active?.call === call) send(reply);
}

// The argument is not for runners to see.
native.endWithParent(Number(process.argv.pop()));
followScopes();
process.on("message", (order: Order) => {
  const call = new OpenCall();
  if (order.ask === "stop") return void stop(order.wantsEvidence);
  // A runner may print before its first await.
  const started: typeof active = { call, run: order.ask === "run" ? order.call : undefined };
  active = started;
  started.done = obey(order, call);
});
process.on("disconnect", () => stop(false));
// A terminal signals the whole group, and it is for the parent to decide what that means.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", () => {});
  maskWrites(stream, hidden);
}
process.on("uncaughtException", (error) => {
  const scope = currentScope();
  console.error(error);
  // The leftover of an earlier runner is no fault of the current one.
  if (scope?.hasEnded && scope.call !== active?.call) return;
  const returned = { ...describeThrown(error), secrets: scope?.secrets };
  send({ ...(active?.run ? { value: { returned } } : { thrown: hidden(explainThrown(error)) }), hasCrashed: true });
});
