import type { MonitorList, MonitorState, MonitorView } from "@runner-kit/native/types/orchestrator";
import { useLayoutEffect } from "react";
import { counted, Empty, elapsed, Field } from "../../../studio/app/basics";
import { RecentBars } from "../charts";
import { capitalized, spanSince, uptime } from "../format";
import { useLive } from "../live";
import { Loaded, State, Table, Title } from "../parts";
import { amend, Link, useQuery } from "../router";

const WORST_FIRST: MonitorState[] = ["down", "error", "degraded", "pending", "up"];
const ROWS_AT_A_TIME = 100;
const names = new Intl.Collator([], { numeric: true });

const worstFirst = (a: MonitorView, b: MonitorView) =>
  WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state) || names.compare(a.name, b.name);

const SAMPLE = `monitors: [
  {
    name: "checkout",
    runner: "purchase",
    every: "5m",
  },
],`;

function Row({ monitor }: { monitor: MonitorView }) {
  const { name, state, since, message, regions } = monitor;
  return (
    <tr>
      <td>
        <State state={state} />
        {since && state !== "up" && <small className="since">for {spanSince(since)}</small>}
      </td>
      <td className="lead">
        <Link to={{ monitor: name }}>{name}</Link> {monitor.mutedUntil && <span className="badge">Muted</span>}
        <small className="clipped">
          {monitor.url ?? monitor.runner} · {monitor.schedule}
        </small>
        {message && state !== "up" && <small className={`reason ${state}`}>{message}</small>}
      </td>
      <td className="bars">
        <RecentBars recent={monitor.recent} />
      </td>
      <td>{uptime(monitor.uptime)}</td>
      <td className="wide">
        <ul className="times">
          {regions.map(({ region, state, medianMs, p95Ms }) => (
            <li key={region}>
              <span className={`dot ${state}`} role="img" aria-label={state} title={capitalized(state)} />
              <span className="muted">{region}</span>
              <span>{medianMs === undefined ? "–" : `${elapsed(medianMs)} / ${elapsed(p95Ms ?? medianMs)}`}</span>
            </li>
          ))}
        </ul>
      </td>
    </tr>
  );
}

function Alerts({ alerts: { channels, waiting, lastError } }: Pick<MonitorList, "alerts">) {
  if (!channels)
    return (
      <p className="notice pending">
        Nobody is told when a monitor fails. Add <code>alerts</code> to the config.
      </p>
    );
  if (!waiting || !lastError) return null;
  return (
    <p className="notice error" role="status">
      <strong>{counted(waiting, "alert")} not delivered yet.</strong> {lastError}
    </p>
  );
}

function List({ monitors, alerts }: MonitorList) {
  const { name = "", state, rows } = useQuery();
  const limit = Math.max(ROWS_AT_A_TIME, Number(rows) || 0);
  const named = monitors.filter((monitor) => monitor.name.toLowerCase().includes(name.trim().toLowerCase()));
  const matching = named.filter((monitor) => !state || monitor.state === state).sort(worstFirst);
  return (
    <>
      <Alerts alerts={alerts} />
      <div className="row bar">
        <Field label="Filter by name" type="search" value={name} onValue={(name) => amend({ name, rows: undefined })} />
        <div className="row">
          {WORST_FIRST.map((kind) => {
            const count = named.filter((monitor) => monitor.state === kind).length;
            if (!count && kind !== state) return null;
            const toggle = () => amend({ state: kind === state ? undefined : kind, rows: undefined });
            return (
              <button key={kind} type="button" aria-pressed={kind === state} onClick={toggle}>
                <span className={`dot ${kind}`} /> {count.toLocaleString()} {kind}
              </button>
            );
          })}
        </div>
      </div>
      {matching.length ? (
        <Table
          name="Monitors"
          columns={["State", "Monitor", "Latest runs", "Uptime, 24 h", "Median / 95th percentile"]}
        >
          {matching.slice(0, limit).map((monitor) => (
            <Row key={monitor.name} monitor={monitor} />
          ))}
        </Table>
      ) : (
        <Empty title="No monitor matches">
          <Link to={{ view: "monitors" }}>Clear the filters</Link>
        </Empty>
      )}
      {matching.length > limit && (
        <div className="row">
          <button type="button" onClick={() => amend({ rows: String(limit + ROWS_AT_A_TIME) })}>
            Show more
          </button>
          <span className="muted">
            {limit.toLocaleString()} of {matching.length.toLocaleString()}
          </span>
        </div>
      )}
    </>
  );
}

const NoMonitors = () => (
  <div className="empty">
    <h2>No monitors yet</h2>
    <p className="muted">A monitor runs a check on a schedule, and tells you when it breaks. Add one to the config:</p>
    <pre>{SAMPLE}</pre>
  </div>
);

export function Monitors({ onIsEmpty }: { onIsEmpty(isEmpty: boolean): void }) {
  const list = useLive<MonitorList>("./monitors");
  const isEmpty = list.data?.monitors.length === 0;
  useLayoutEffect(() => onIsEmpty(isEmpty), [onIsEmpty, isEmpty]);
  const down = list.data?.monitors.filter(({ state }) => state === "down").length;
  return (
    <main>
      <Title>{down ? `${down} down · Monitors` : "Monitors"}</Title>
      <h1>Monitors</h1>
      <Loaded from={list}>{(data) => (isEmpty ? <NoMonitors /> : <List {...data} />)}</Loaded>
    </main>
  );
}
