import type { Bucket, MonitorHistory } from "@runner-kit/native/types/orchestrator";
import { elapsed, when } from "../../../studio/app/basics";
import { monitorRoute } from "../api";
import { ceilingOf, Lines } from "../charts";
import { uptime } from "../format";
import { useLive } from "../live";
import { Loaded, Table } from "../parts";
import { amend, useQuery } from "../router";

const RANGES = ["1", "7", "30", "90", "400"];
const COLOURS = 6;

/** The values under each key, one for each bucket. The newest bucket's keys come first, in its order. */
function seriesOf<T>(records: Record<string, T>[]): [string, (T | undefined)[]][] {
  const maps = records.map((record) => new Map(Object.entries(record)));
  const keys = new Set(maps.toReversed().flatMap((map) => [...map.keys()]));
  return [...keys].map((key) => [key, maps.map((map) => map.get(key))]);
}

const Dates = ({ buckets: [first] }: { buckets: Bucket[] }) => (
  <div className="dates">
    <span>{first && when(first.at)}</span>
    <span>Now</span>
  </div>
);

function UptimeBar({ bucket: { at, up, down, error, expected }, column }: { bucket: Bucket; column: number }) {
  const gap = Math.max(0, expected - up - down - error);
  const counts = Object.entries({ down, error, gap, up }).filter(([, count]) => count);
  // One failure among hundreds of runs must still be seen.
  const shares = counts.map(([, count]) => Math.max(0.3, count / (up + down + error + gap)));
  const edge = (parts: number) => shares.slice(0, parts).reduce((sum, share) => sum + share, 0);
  const whole = edge(shares.length);
  const words = counts.map(([kind, count]) => `${count} ${kind === "gap" ? "missed" : kind}`);
  return (
    <g>
      <title>{`${when(at)}: ${words.join(", ") || "no runs were due"}`}</title>
      {!counts.length && <rect className="unused" x={column + 0.1} width={0.8} height={1} />}
      {counts.map(([kind], part) => (
        <rect
          key={kind}
          className={kind}
          x={column + 0.1}
          y={edge(part) / whole}
          width={0.8}
          height={(edge(part + 1) - edge(part)) / whole}
        />
      ))}
    </g>
  );
}

const Uptime = ({ history: { buckets, uptime: share } }: { history: MonitorHistory }) => (
  <figure className="card">
    <figcaption className="row">
      <h3 className="grow">Uptime {uptime(share)}</h3>
      {Object.entries({ up: "Up", down: "Down", error: "Could not check", gap: "Missed" }).map(([kind, label]) => (
        <small key={kind}>
          <span className={`dot ${kind}`} /> {label}
        </small>
      ))}
    </figcaption>
    <svg
      className="uptime"
      viewBox={`0 0 ${buckets.length} 1`}
      preserveAspectRatio="none"
      role="img"
      aria-label="Outcomes of runs, oldest first"
    >
      {buckets.map((bucket, column) => (
        <UptimeBar key={bucket.at} bucket={bucket} column={column} />
      ))}
    </svg>
    <Dates buckets={buckets} />
  </figure>
);

function RegionTimes({ buckets }: { buckets: Bucket[] }) {
  const regions = seriesOf(buckets.map(({ regions }) => regions)).sort(([a], [b]) => a.localeCompare(b));
  if (!regions.length) return null;
  const linesOf = (measure: "medianMs" | "p95Ms") =>
    regions.map(([name, times], at) => ({
      name,
      className: `colour-${at % COLOURS}`,
      values: times.map((time) => time?.[measure]),
    }));
  const charts = { "Median time": linesOf("medianMs"), "95th percentile": linesOf("p95Ms") };
  const top = ceilingOf(Object.values(charts).flat());
  return (
    <div className="columns">
      {Object.entries(charts).map(([title, lines]) => (
        <figure className="card" key={title}>
          <figcaption className="row">
            <h3 className="grow">{title}</h3>
            {lines.map(({ name, className }) => (
              <small key={name}>
                <span className={`dot ${className}`} /> {name}
              </small>
            ))}
          </figcaption>
          <div className="plot">
            <div className="scale">
              <span>{elapsed(top)}</span>
              <span>{elapsed(top / 2)}</span>
              <span>0</span>
            </div>
            <Lines label={`${title} by region, oldest first`} lines={lines} top={top} />
            <Dates buckets={buckets} />
          </div>
        </figure>
      ))}
    </div>
  );
}

function StepTimes({ buckets }: { buckets: Bucket[] }) {
  const steps = seriesOf(buckets.map(({ steps }) => steps));
  if (!steps.length) return null;
  return (
    <Table name="Steps" columns={["Step", "Mean time", "First", "Latest", "Slowest"]}>
      {steps.map(([name, values]) => {
        const times = values.filter((value) => value !== undefined);
        const lines = [{ name, className: "colour-0", values }];
        return (
          <tr key={name}>
            <td className="wide">{name}</td>
            <td className="wide">
              <Lines label="Mean time, oldest first" lines={lines} top={ceilingOf(lines)} />
            </td>
            <td data-label="first">{elapsed(times[0] ?? 0)}</td>
            <td data-label="latest">{elapsed(times.at(-1) ?? 0)}</td>
            <td data-label="slowest">{elapsed(Math.max(...times))}</td>
          </tr>
        );
      })}
    </Table>
  );
}

export function History({ name }: { name: string }) {
  const { days = "30" } = useQuery();
  const route = `${monitorRoute(name)}/history?days=${encodeURIComponent(days)}`;
  const history = useLive<MonitorHistory>(route, { everyMs: 15_000 });
  return (
    <section className="stack">
      <div className="row">
        <h2 className="grow">History</h2>
        <div className="row ranges">
          {RANGES.map((range) => (
            <button key={range} type="button" aria-pressed={range === days} onClick={() => amend({ days: range })}>
              {range === "1" ? "24 h" : `${range} d`}
            </button>
          ))}
        </div>
      </div>
      <Loaded from={history}>
        {(history) => (
          <>
            <Uptime history={history} />
            <RegionTimes buckets={history.buckets} />
            <StepTimes buckets={history.buckets} />
          </>
        )}
      </Loaded>
    </section>
  );
}
