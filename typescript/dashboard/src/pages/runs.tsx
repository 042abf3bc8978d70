import type { ListedRun, RunList } from "@runner-kit/native/types/orchestrator";
import { useEffect, useState } from "react";
import { Empty, Field } from "../../../studio/app/basics";
import { moment } from "../format";
import { useLive } from "../live";
import { Loaded, Select, State, Table, Title } from "../parts";
import { amend, Link, type Query, queryString, useQuery } from "../router";

const FILTERS = ["check", "monitor", "tag", "result", "source", "from", "to"];

/** By its results: a run is `completed` even when every check in it has failed. */
function Verdict({ run: { state, summary } }: { run: ListedRun }) {
  if (state === "queued") return <State state="pending">Queued</State>;
  if (state === "running") return <State state="pending">Running</State>;
  if (summary?.failed) return <State state="down">Failed</State>;
  if (state === "timed_out") return <State state="error">Timed out</State>;
  if (state === "failed" || summary?.errored) return <State state="error">Error</State>;
  return summary?.passed ? <State state="up">Passed</State> : <State state="pending">Ended</State>;
}

function tallyOf({ summary, completedJobs, failedJobs, totalJobs }: ListedRun): string {
  if (!summary) return `${completedJobs + failedJobs} of ${totalJobs} jobs ended`;
  const kinds = (["failed", "errored", "passed"] as const).filter((kind) => summary[kind]);
  return kinds.map((kind) => `${summary[kind]} ${kind}`).join(", ") || "No results";
}

/** A time on a day in the reader's zone. What is not a day goes as it is, for the server to judge. */
function timeOn(day: string | undefined, time: string): string | undefined {
  const date = new Date(`${day}T${time}`);
  return Number.isNaN(date.getTime()) ? day : date.toISOString();
}

function routeOf({ check, monitor, tag, result, source = "all", from, to, before }: Query): string {
  const dates = { from: timeOn(from, "00:00"), to: timeOn(to, "23:59:59.999") };
  const names = { check: check?.trim(), monitor: monitor?.trim(), tag: tag?.trim() };
  return `./${queryString({ source, ...names, result, ...dates, before })}`;
}

/** Follows `value` once the typing has paused. */
function useSettled(value: string): string {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), 250);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

function Filters() {
  const query = useQuery();
  const bound = (key: string) => ({
    value: query[key] ?? "",
    onValue: (value: string) => amend({ view: "runs", [key]: value, before: undefined }),
  });
  const results = { "": "Any", pass: "Passed", fail: "Failed", error: "Error" };
  const sources = { "": "All", submitted: "Submitted", monitors: "Monitors" };
  return (
    <search className="filters">
      <Field label="Check" type="search" {...bound("check")} />
      <Field label="Monitor" type="search" {...bound("monitor")} />
      <Field label="Tag" type="search" {...bound("tag")} />
      <Select label="Result" options={Object.entries(results)} {...bound("result")} />
      <Select label="Source" options={Object.entries(sources)} {...bound("source")} />
      <Field label="From" type="date" max="9999-12-31" {...bound("from")} />
      <Field label="To" type="date" max="9999-12-31" {...bound("to")} />
    </search>
  );
}

const Row = ({ run }: { run: ListedRun }) => (
  <tr>
    <td>
      <Verdict run={run} />
    </td>
    <td className="lead">
      <Link to={{ run: run.runId }}>{run.monitor ?? run.runId}</Link>{" "}
      {run.monitor && <span className="badge">Monitor</span>}
      <small className="clipped">{run.checks?.join(", ")}</small>
    </td>
    <td>{tallyOf(run)}</td>
    <td className="muted">{moment(run.createdAt)}</td>
  </tr>
);

export function Runs() {
  const query = useQuery();
  const list = useLive<RunList>(useSettled(routeOf(query)));
  const next = list.data?.next;
  const empty = [...FILTERS, "before"].some((key) => query[key]) ? (
    <Empty title="No run matches">
      <Link to={{ view: "runs" }}>Clear the filters</Link>
    </Empty>
  ) : (
    <Empty title="No runs yet">
      Submit one with <code>runners run --remote</code>, or add a monitor to the config.
    </Empty>
  );
  return (
    <main>
      <Title>Runs</Title>
      <h1>Runs</h1>
      <Filters />
      <Loaded from={list}>
        {({ runs }) =>
          runs.length ? (
            <Table name="Runs" columns={["Result", "Run", "Checks", "Started"]}>
              {runs.map((run) => (
                <Row key={run.runId} run={run} />
              ))}
            </Table>
          ) : (
            empty
          )
        }
      </Loaded>
      <div className="row">
        {query.before && (
          <Link className="button" to={{ ...query, view: "runs", before: undefined }}>
            Newest runs
          </Link>
        )}
        {next && (
          <Link className="button" to={{ ...query, view: "runs", before: String(next) }}>
            Older runs
          </Link>
        )}
      </div>
    </main>
  );
}
