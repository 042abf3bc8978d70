import type { AgentDefinition, ToolInfo, ToolReference } from "@agent-runner/core";
import { type SubmitEvent, useState } from "react";
import { flushSync } from "react-dom";
import { api, path, useAction, useResource } from "../api";
import { type Draft, draftOf, readDraft } from "../draft";
import { Link, navigate } from "../router";
import { Field, Header, json, Loaded, Problem } from "../ui";

export const NewAgent = () => <Editor />;

export function EditAgent({ id }: { id: string }) {
  const agent = useResource<AgentDefinition>(path`/agents/${id}`);
  const registered = useResource<string[]>("/registered-agents").data;
  return (
    <Loaded from={agent}>{(original) => <Editor original={original} readOnly={registered?.includes(id)} />}</Loaded>
  );
}

function Editor({ original, readOnly }: { original?: AgentDefinition; readOnly?: boolean }) {
  const [draft, setDraft] = useState(draftOf(original));
  const [saved, setSaved] = useState(draft);
  const [submitted, setSubmitted] = useState(false);
  const available = useResource<ToolInfo[]>("/tools").data?.filter(({ source }) => source === "inline");
  const { run, busy, error } = useAction();
  const { agent, errors } = readDraft(draft, original);
  const field = (key: keyof Draft) => ({
    value: draft[key],
    readOnly,
    error: submitted || draft[key] ? errors[key] : undefined,
    onValue: (value: string) => setDraft({ ...draft, [key]: value }),
  });

  const tools: ToolReference[] = errors.tools ? [] : (agent.tools ?? []);
  const without = (name: string) => tools.filter((tool) => tool?.type !== "inline" || tool.name !== name);
  const toggle = (name: string, on: boolean) =>
    setDraft({ ...draft, tools: json(on ? [...tools, { type: "inline", name }] : without(name)) });

  function save(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    flushSync(() => setSubmitted(true));
    const invalid = event.currentTarget.querySelector<HTMLElement>("[aria-invalid=true]");
    if (invalid) return invalid.focus();
    run(async () => {
      const taken = !original && (await api<AgentDefinition[]>("/agents")).some(({ id }) => id === draft.id);
      if (taken) throw new Error(`An agent with the ID "${draft.id}" already exists.`);
      await api(path`/agents/${draft.id}`, "PUT", agent);
      setSaved(draft);
      if (!original) navigate(path`/agents/${draft.id}`);
    });
  }

  return (
    <form className="stack" onSubmit={save}>
      <Header
        title={original ? saved.name : "New agent"}
        about={
          readOnly ? "This agent is registered in code, so change it there." : "Changes apply from the next message."
        }
      >
        {original && !readOnly && (
          <span className="muted" role="status">
            {draft === saved ? "Saved" : "Unsaved changes"}
          </span>
        )}
        {original && (
          <Link className="button" href={path`/playground/${original.id}`}>
            Chat
          </Link>
        )}
        {!readOnly && (
          <button type="submit" className="primary" aria-busy={busy}>
            Save
          </button>
        )}
      </Header>
      <Problem error={error} />
      <div className="columns">
        <section className="card stack">
          <h2>Definition</h2>
          <div className="row fields">
            <Field label="ID" {...field("id")} readOnly={Boolean(original)} />
            <Field label="Name" {...field("name")} />
          </div>
          <Field label="Description" {...field("description")} />
          <Field label="System prompt" rows={9} {...field("systemPrompt")} />
          <div className="row fields">
            <Field label="Provider" {...field("provider")} />
            <Field label="Model" {...field("model")} />
          </div>
          <div className="row fields">
            <Field label="Temperature" placeholder="Default" {...field("temperature")} />
            <Field label="Max tokens" placeholder="Default" {...field("maxTokens")} />
          </div>
        </section>
        <section className="card stack">
          <h2>Tools and evals</h2>
          <div className="row">
            {available?.map(({ name }) => (
              <label key={name} className="row">
                <input
                  type="checkbox"
                  disabled={readOnly || Boolean(errors.tools)}
                  checked={without(name).length < tools.length}
                  onChange={(event) => toggle(name, event.target.checked)}
                />
                <code>{name}</code>
              </label>
            ))}
          </div>
          <Field
            label="Tools (JSON)"
            className="code"
            rows={6}
            placeholder='[{ "type": "agent", "agentId": "researcher" }]'
            {...field("tools")}
          />
          <Field
            label="Evals (JSON)"
            className="code"
            rows={9}
            placeholder='{ "testCases": [{ "input": "Hi", "expectedOutput": "Hello" }] }'
            {...field("eval")}
          />
          <Field
            label="Other fields (JSON)"
            className="code"
            rows={3}
            placeholder='{ "examples": [], "tags": [] }'
            {...field("other")}
          />
        </section>
      </div>
    </form>
  );
}
