import type { MonitorView } from "@runner-kit/native/types/orchestrator";
import { useState } from "react";
import { elapsed, Problem, Stats, when } from "../../../studio/app/basics";
import { ask, monitorRoute } from "../api";
import { RecentBars } from "../charts";
import { span, spanSince, uptime } from "../format";
import { useLive } from "../live";
import { Loaded, State, Table, Title } from "../parts";
import { Link, navigate } from "../router";
import { History } from "./monitor-history";
import { Incidents, Results } from "./monitor-lists";

const MUTES = { "1h": "1 hour", "4h": "4 hours", "24h": "1 day", "168h": "1 week" };

function Actions({ monitor, onChange }: { monitor: MonitorView; onChange(): void }) {
  const [length, setLength] = useState("1h");
  const [isBusy, setIsBusy] = useState(false);
  const [error, setError] = useState<string>();
  const route = monitorRoute(monitor.name);
  async function act(work: () => Promise<unknown>) {
    if (isBusy) return;
    setIsBusy(true);
    setError(undefined);
    await work().then(onChange, (error: Error) => setError(error.message));
    setIsBusy(false);
  }
  const run = async () => navigate({ run: (await ask<{ runId: string }>(`${route}/run`, "POST")).runId });
  const toggleMute = () =>
    monitor.mutedUntil ? ask(`${route}/mute`, "DELETE") : ask(`${route}/mute`, "POST", { for: length });
  return (
    <>
      <div className="row">
        {monitor.mutedUntil ? (
          <span className="muted">Muted until {when(monitor.mutedUntil)}</span>
        ) : (
          <select aria-label="Mute for" value={length} onChange={(event) => setLength(event.target.value)}>
            {Object.entries(MUTES).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        )}
        <button type="button" aria-busy={isBusy} onClick={() => act(toggleMute)}>
          {monitor.mutedUntil ? "Unmute" : "Mute"}
        </button>
        <button type="button" className="primary" aria-busy={isBusy} onClick={() => act(run)}>
          Run now
        </button>
      </div>
      <Problem error={error} />
    </>
  );
}

function Summary({ monitor }: { monitor: MonitorView }) {
  const { state, since, message, lastRunAt, lastRunId, nextRunAt, regions } = monitor;
  return (
    <>
      {message && state !== "up" && (
        <p className={`notice ${state}`}>
          {message} {lastRunId && <Link to={{ run: lastRunId }}>See the last run</Link>}
        </p>
      )}
      <Stats
        values={{
          "Uptime, 24 h": uptime(monitor.uptime),
          "In this state for": since ? spanSince(since) : "–",
          "Last run": lastRunAt ? `${spanSince(lastRunAt)} ago` : "–",
          "Next run": nextRunAt ? `in ${span(Date.parse(nextRunAt) - Date.now())}` : "–",
        }}
      />
      {regions.length > 0 && (
        <div className="columns">
          <section className="card stack">
            <h2>Latest runs</h2>
            <RecentBars recent={monitor.recent} />
          </section>
          <Table name="Regions" columns={["Region", "State", "Median", "95th percentile"]}>
            {regions.map(({ region, state, medianMs, p95Ms }) => (
              <tr key={region}>
                <td>{region}</td>
                <td>
                  <State state={state} />
                </td>
                <td data-label="median">{medianMs === undefined ? "–" : elapsed(medianMs)}</td>
                <td data-label="95th">{p95Ms === undefined ? "–" : elapsed(p95Ms)}</td>
              </tr>
            ))}
          </Table>
        </div>
      )}
    </>
  );
}

export function Monitor({ name }: { name: string }) {
  const live = useLive<MonitorView>(monitorRoute(name));
  const monitor = live.data;
  return (
    <main>
      <Title>{name}</Title>
      <header>
        <div className="grow">
          <div className="row">
            <h1>{name}</h1>
            {monitor && <State state={monitor.state} />}
          </div>
          {monitor && (
            <p className="muted">{[monitor.runner, monitor.url, monitor.schedule].filter(Boolean).join(" · ")}</p>
          )}
        </div>
        {monitor && <Actions monitor={monitor} onChange={live.refresh} />}
      </header>
      <Loaded from={live}>
        {(monitor) => (
          <>
            <Summary monitor={monitor} />
            <History name={name} />
            <Incidents name={name} />
            <Results name={name} />
          </>
        )}
      </Loaded>
    </main>
  );
}
