import type { RunStatus } from "@runner-kit/native/types/orchestrator";
import { ask, askText, runRoute } from "../api";
import { useLive } from "../live";
import { Loaded, Title } from "../parts";
import { Report } from "../report";

/** The status comes first, so that a finished one has the final report with it. */
async function load(route: string) {
  const { state } = await ask<RunStatus>(`${route}/status`);
  return { state, html: await askText(`${route}/report`) };
}

const isFinal = ({ state }: Awaited<ReturnType<typeof load>>) => state !== "queued" && state !== "running";

export function Run({ id }: { id: string }) {
  const run = useLive(runRoute(id), { everyMs: 1000, load, isFinal });
  return (
    <>
      <Title>{`Run ${id}`}</Title>
      {run.data ? (
        <Report html={run.data.html} />
      ) : (
        <main>
          <h1>Run {id}</h1>
          <Loaded from={run}>{() => null}</Loaded>
        </main>
      )}
    </>
  );
}
