import type { AgentDefinition, AssertionResult, EvalResult } from "@agent-runner/core";
import { useState } from "react";
import { api, events, path, useAction, useResource } from "../api";
import { Link } from "../router";
import {
  costStat,
  counted,
  Empty,
  elapsed,
  Field,
  Header,
  Loaded,
  NotFound,
  numbered,
  Problem,
  percent,
  Stats,
  Text,
  Verdict,
  WithAgents,
  when,
} from "../ui";

type Progress = { type: "progress"; completed: number; total: number; name: string };

type Latest = EvalResult & { isOutdated: boolean };

async function loadLatest(route: string): Promise<Latest[]> {
  const [results, outdated] = await Promise.all([api<EvalResult[]>(route), api<string[]>("/outdated-evals")]);
  return results.map((result) => ({ ...result, isOutdated: outdated.includes(result.agentId) }));
}

function standing(agent: AgentDefinition, result?: Latest): string {
  if (result && !result.isOutdated) return `${result.summary.passed} of ${result.summary.total} passed`;
  const cases = counted(agent.eval?.testCases?.length ?? 0, "test case");
  return result ? `${cases} · changed since its run` : cases;
}

/** Such as `contains "shipped"`. */
const checkOf = ({ type, value }: AssertionResult & { value?: unknown }): string =>
  value === undefined ? type : `${type} ${type === "regex" ? `/${value}/` : JSON.stringify(value)}`;

export function Evals({ id }: { id?: string }) {
  const latest = useResource("/evals", loadLatest);
  return (
    <>
      <Header title="Evals" about="Each agent's test cases, and its latest run since Studio started." />
      <WithAgents>
        {(agents) => (
          <Loaded from={latest}>
            {(results) => {
              const chosen = id
                ? agents.find((agent) => agent.id === id)
                : (agents.find((agent) => agent.eval) ?? agents[0]);
              const resultOf = (agent: AgentDefinition) => results.find(({ agentId }) => agentId === agent.id);
              return (
                <div className="split">
                  <div className="card list">
                    {agents.map((agent) => (
                      <Link key={agent.id} href={path`/evals/${agent.id}`} aria-current={agent === chosen}>
                        {agent.name}
                        <small className="muted">{standing(agent, resultOf(agent))}</small>
                      </Link>
                    ))}
                  </div>
                  {chosen ? (
                    <Suite key={chosen.id} agent={chosen} result={resultOf(chosen)} onDone={latest.reload} />
                  ) : (
                    <NotFound kind="Agent" id={id} />
                  )}
                </div>
              );
            }}
          </Loaded>
        )}
      </WithAgents>
    </>
  );
}

function Suite({ agent, result, onDone }: { agent: AgentDefinition; result?: Latest; onDone(): void }) {
  const [concurrency, setConcurrency] = useState("1");
  const [repeat, setRepeat] = useState("1");
  const [progress, setProgress] = useState<Progress>();
  const { run, busy, error, stop } = useAction();
  async function evaluate(signal: AbortSignal) {
    setProgress(undefined);
    const body = { concurrency: Number(concurrency), repeat: Number(repeat) };
    for await (const event of events<Progress | { type: "done" }>(path`/evals/${agent.id}/stream`, body, signal)) {
      if (event.type === "progress") setProgress(event);
    }
    onDone();
  }
  if (!agent.eval?.testCases?.length)
    return (
      <Empty title="No test cases">
        Add some to <Link href={path`/agents/${agent.id}`}>{agent.name}</Link>.
      </Empty>
    );
  return (
    <section className="stack">
      <div className="card row bar">
        <Field label="Cases at a time" type="number" min={1} value={concurrency} onValue={setConcurrency} />
        <Field label="Runs of each case" type="number" min={1} value={repeat} onValue={setRepeat} />
        <button type="button" className="primary" onClick={() => (busy ? stop() : run(evaluate))}>
          {busy ? "Stop" : "Run evals"}
        </button>
      </div>
      {busy && (
        <label className="muted">
          {progress?.name ?? "Starting…"}
          <progress value={progress?.completed} max={progress?.total} />
        </label>
      )}
      <Problem error={error} />
      {!result && <Empty title="Not run yet">Each run calls the agent's model.</Empty>}
      {result?.isOutdated ? (
        <>
          <Empty title="Out of date">
            The agent or its test cases differ from those of the last run. Run the evals again.
          </Empty>
          <details>
            <summary>The earlier result</summary>
            <div className="stack">
              <Report result={result} />
            </div>
          </details>
        </>
      ) : (
        result && <Report result={result} />
      )}
    </section>
  );
}

function Report({ result: { summary, duration, testCases, timestamp, cost } }: { result: EvalResult }) {
  return (
    <>
      <h2>Run of {when(timestamp)}</h2>
      <Stats
        values={{
          Score: percent(summary.score),
          Passed: summary.passed,
          Failed: summary.failed,
          Duration: elapsed(duration),
          ...costStat(cost),
        }}
      />
      {numbered(testCases).map(({ key, item }) => (
        <details key={key} open={!item.passed}>
          <summary>
            <Verdict passed={item.passed} />
            <span className="case">
              <strong>{item.name}</strong>
              <small className="muted">{item.input}</small>
              <code>{item.assertions.map(checkOf).join(", ")}</code>
            </span>
            {item.passRate !== undefined && <span className="badge">{percent(item.passRate)} of runs</span>}
            <span className="muted">{percent(item.score)}</span>
          </summary>
          <div className="stack">
            <div className="columns">
              <Text label="Input">{item.input}</Text>
              <Text label="Output">{item.output}</Text>
            </div>
            {numbered(item.assertions).map(({ key, item }) => (
              <p className="row" key={key}>
                <Verdict passed={item.passed} />
                <code>{checkOf(item)}</code>
                <span className="muted">{item.reason}</span>
              </p>
            ))}
          </div>
        </details>
      ))}
    </>
  );
}
