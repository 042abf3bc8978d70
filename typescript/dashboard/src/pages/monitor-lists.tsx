import type { IncidentList, ResultList } from "@runner-kit/native/types/orchestrator";
import { elapsed } from "../../../studio/app/basics";
import { monitorRoute } from "../api";
import { moment, span, spanSince } from "../format";
import { useLive } from "../live";
import { Loaded, Pager, State, Table } from "../parts";
import { Link, queryString, useQuery } from "../router";

/** A link for as long as the run's evidence is kept. */
const Moment = ({ at, runId }: { at: string; runId?: string }) =>
  runId ? <Link to={{ run: runId }}>{moment(at)}</Link> : moment(at);

export function Incidents({ name }: { name: string }) {
  const page = queryString({ limit: "10", before: useQuery().incidents });
  const list = useLive<IncidentList>(`${monitorRoute(name)}/incidents${page}`);
  return (
    <section className="stack">
      <h2>Incidents</h2>
      <Loaded from={list}>
        {({ incidents }) =>
          incidents.length ? (
            <Table name="Incidents" columns={["Type", "Opened", "Lasted", "Regions", "Reason"]}>
              {incidents.map(({ id, type, openedAt, closedAt, regions, message, runId }) => (
                <tr key={id}>
                  <td>
                    <State state={type} />
                  </td>
                  <td>
                    <Moment at={openedAt} runId={runId} />
                  </td>
                  <td>
                    {closedAt ? (
                      span(Date.parse(closedAt) - Date.parse(openedAt))
                    ) : (
                      <strong>Open for {spanSince(openedAt)}</strong>
                    )}
                  </td>
                  <td>{regions.join(", ")}</td>
                  <td className="wide words">{message}</td>
                </tr>
              ))}
            </Table>
          ) : (
            <p className="card muted">No incidents.</p>
          )
        }
      </Loaded>
      <Pager of="incidents" parameter="incidents" next={list.data?.next} />
    </section>
  );
}

export function Results({ name }: { name: string }) {
  const page = queryString({ limit: "20", before: useQuery().results });
  const list = useLive<ResultList>(`${monitorRoute(name)}/results${page}`);
  return (
    <section className="stack">
      <div className="row">
        <h2 className="grow">Results</h2>
        <Link to={{ view: "runs", monitor: name }}>All its runs</Link>
      </div>
      <Loaded from={list}>
        {({ results }) =>
          results.length ? (
            <Table name="Results" columns={["Result", "When", "Region", "Time", "Reason"]}>
              {results.map(({ at, region, state, durationMs, attempts, message, runId }) => (
                <tr key={`${at} ${region} ${runId}`}>
                  <td>
                    <State state={state} />
                  </td>
                  <td>
                    <Moment at={at} runId={runId} />
                  </td>
                  <td>{region}</td>
                  <td>
                    {elapsed(durationMs)} {attempts > 1 && <span className="badge">{attempts} attempts</span>}
                  </td>
                  <td className="wide words">{message}</td>
                </tr>
              ))}
            </Table>
          ) : (
            <p className="card muted">No results yet.</p>
          )
        }
      </Loaded>
      <Pager of="results" parameter="results" next={list.data?.next} />
    </section>
  );
}
