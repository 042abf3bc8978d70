import { type SubmitEvent, useEffect, useState } from "react";
import { flushSync } from "react-dom";
import { path, Refusal, useAction, useResource } from "../api";
import { type Draft, draftOf, readDraft } from "../draft";
import { type Edit, editOf, isChanged, keepEdit, loadSaved, rebased, type Saved, save, unsavedEdit } from "../edit";
import { Link, navigate } from "../router";
import { ToolPicker } from "../tool-picker";
import { Field, Header, json, Loaded, NotFound, Problem, Text } from "../ui";

const LABELS: Draft = {
  id: "ID",
  name: "Name",
  description: "Description",
  systemPrompt: "System prompt",
  provider: "Provider",
  model: "Model",
  temperature: "Temperature",
  maxTokens: "Max tokens",
  tools: "Tools (JSON)",
  eval: "Evals (JSON)",
  other: "Other fields (JSON)",
};

export const NewAgent = () => <Editor id="" start={unsavedEdit("") ?? editOf({ base: draftOf() })} />;

export function EditAgent({ id }: { id: string }) {
  const stored = useResource(path`/agents/${id}`, loadSaved);
  const readOnly = useResource<string[]>("/registered-agents").data?.includes(id);
  const [unsaved] = useState(unsavedEdit(id));
  return (
    <Loaded from={stored}>
      {(saved) => {
        const start = unsaved ? caughtUp(unsaved, saved) : saved && editOf(saved);
        return start ? <Editor id={id} start={start} readOnly={readOnly} /> : <NotFound kind="Agent" id={id} />;
      }}
    </Loaded>
  );
}

const caughtUp = (edit: Edit, saved: Saved | null): Edit =>
  saved ? rebased(edit, saved) : { ...edit, version: undefined, clashes: [] };

function Clashes({ edit, onEdit }: { edit: Edit; onEdit(edit: Edit): void }) {
  const { draft, base, clashes } = edit;
  const choose = (key: keyof Draft, text: string) =>
    onEdit({ ...edit, draft: { ...draft, [key]: text }, clashes: clashes.filter((other) => other !== key) });
  return clashes.map((key) => (
    <section className="card stack attention" key={key} aria-label={`Conflict in ${LABELS[key]}`}>
      <h2>{LABELS[key]} was also changed elsewhere</h2>
      <div className="columns">
        <Text label="Yours">{draft[key]}</Text>
        <Text label="Theirs">{base[key]}</Text>
      </div>
      <div className="row">
        <button type="button" onClick={() => choose(key, draft[key])}>
          Keep yours
        </button>
        <button type="button" onClick={() => choose(key, base[key])}>
          Use theirs
        </button>
        <span className="muted">To have both, edit the field below, then keep yours.</span>
      </div>
    </section>
  ));
}

/** `id` is empty for a new agent. */
function Editor({ id, start, readOnly }: { id: string; start: Edit; readOnly?: boolean }) {
  const [edit, setEdit] = useState(start);
  useEffect(() => keepEdit(id, edit), [id, edit]);
  const [submitted, setSubmitted] = useState(false);
  const { run, busy, error } = useAction();
  const { draft, base, version, clashes } = edit;
  const { agent, tools, errors } = readDraft(draft, !id);
  const change = (key: keyof Draft, text: string) => setEdit({ ...edit, draft: { ...draft, [key]: text } });
  const field = (key: keyof Draft) => ({
    label: LABELS[key],
    value: draft[key],
    readOnly,
    error: submitted || draft[key] ? errors[key] : undefined,
    onValue: (text: string) => change(key, text),
  });
  const isDeleted = Boolean(id) && !version;

  async function store(signal: AbortSignal) {
    if (clashes.length) throw new Error("Not saved. Choose a side in each conflict first.");
    const route = path`/agents/${draft.id}`;
    try {
      const saved = await save(route, agent, version);
      if (!id || unsavedEdit(id)?.draft === draft) keepEdit(id);
      // What was typed while the request was under way is still unsaved.
      if (id) setEdit((now) => ({ ...rebased({ ...now, base: draft }, saved), clashes: [] }));
      else if (!signal.aborted) navigate(route, { replace: true });
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 412)) throw error;
      if (!id) throw new Error(`An agent with the ID "${draft.id}" already exists.`);
      const saved = await loadSaved(route);
      setEdit((now) => caughtUp(now, saved));
      if (saved)
        throw new Error(
          "Not saved: this agent was changed elsewhere. The form now has those changes and yours. Check it, then save again.",
        );
    }
  }
  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    flushSync(() => setSubmitted(true));
    const invalid = event.currentTarget.querySelector<HTMLElement>("[aria-invalid=true]");
    if (invalid) invalid.focus();
    else run(store);
  }
  function discard() {
    if (!confirm("Discard your unsaved changes?")) return;
    setSubmitted(false);
    setEdit(editOf({ base, version }));
  }

  return (
    <form className="stack" onSubmit={submit}>
      <Header
        title={id ? base.name || id : "New agent"}
        about={
          readOnly ? "This agent is registered in code, so change it there." : "Changes apply from the next message."
        }
      >
        {!readOnly && (
          <span className="muted" role="status">
            {isChanged(edit) || isDeleted ? "Unsaved changes" : id && "Saved"}
          </span>
        )}
        {isChanged(edit) && (
          <button type="button" onClick={discard}>
            Discard
          </button>
        )}
        {id && (
          <Link className="button" href={path`/playground/${id}`}>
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
      {isDeleted && <Problem error="This agent was deleted elsewhere. Save to create it again." />}
      <Clashes edit={edit} onEdit={setEdit} />
      <div className="columns">
        <section className="card stack">
          <h2>Definition</h2>
          <div className="row fields">
            <Field {...field("id")} readOnly={Boolean(id)} />
            <Field {...field("name")} />
          </div>
          <Field {...field("description")} />
          <Field rows={9} {...field("systemPrompt")} />
          <div className="row fields">
            <Field {...field("provider")} />
            <Field {...field("model")} />
          </div>
          <div className="row fields">
            <Field placeholder="Default" {...field("temperature")} />
            <Field placeholder="Default" {...field("maxTokens")} />
          </div>
        </section>
        <section className="card stack">
          <h2>Tools and evals</h2>
          <ToolPicker
            agentId={draft.id}
            tools={tools ?? []}
            disabled={Boolean(readOnly || errors.tools)}
            onTools={(tools) => change("tools", json(tools))}
          />
          <Field
            className="code"
            rows={6}
            placeholder='[{ "type": "agent", "agentId": "researcher" }]'
            {...field("tools")}
          />
          <Field
            className="code"
            rows={9}
            placeholder='{ "testCases": [{ "input": "Hi", "expectedOutput": "Hello" }] }'
            {...field("eval")}
          />
          <Field className="code" rows={5} placeholder='{ "tags": [], "model": { "topP": 0.9 } }' {...field("other")} />
        </section>
      </div>
    </form>
  );
}
