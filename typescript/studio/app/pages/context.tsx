import type { ContextEntry } from "@agent-runner/core";
import { type SyntheticEvent, useState } from "react";
import { api, path, useAction, useResource } from "../api";
import { navigate } from "../router";
import { counted, Delete, Empty, Field, Header, Loaded, numbered, Problem, when } from "../ui";

export function Context({ id }: { id?: string }) {
  const [wanted, setWanted] = useState(id ?? "");
  function open(event: SyntheticEvent) {
    event.preventDefault();
    navigate(path`/context/${wanted.trim()}`);
  }
  return (
    <>
      <Header title="Context" about="Notes that agents share across sessions.">
        <form className="row bar" onSubmit={open}>
          <Field label="Context ID" required value={wanted} onValue={setWanted} />
          <button type="submit">Open</button>
        </form>
      </Header>
      {id ? (
        <Entries key={id} id={id} />
      ) : (
        <Empty title="No context is open">Enter an ID to read its entries, or to start a new context.</Empty>
      )}
    </>
  );
}

function Entries({ id }: { id: string }) {
  const route = path`/context/${id}`;
  const context = useResource<{ entries: ContextEntry[]; size: number }>(route);
  const [content, setContent] = useState("");
  const { run, busy, error } = useAction();
  function add(event: SyntheticEvent) {
    event.preventDefault();
    run(async () => {
      await api(route, "POST", { content });
      setContent("");
      context.reload();
    });
  }
  return (
    <>
      <Loaded from={context}>
        {({ entries, size }) =>
          entries.length ? (
            <section className="card stack">
              <div className="row">
                <h2 className="grow">{id}</h2>
                <span className="muted">{counted(size, "character")}</span>
                <Delete verb="Clear" route={route} what={`context ${id}`} onDone={context.reload} />
              </div>
              {numbered(entries).map(({ key, item }) => (
                <p className="message" key={key}>
                  <small>
                    {item.agentId} · {when(item.createdAt)}
                  </small>
                  {item.content}
                </p>
              ))}
            </section>
          ) : (
            <Empty title="No entries yet">Add the first one below.</Empty>
          )
        }
      </Loaded>
      <Problem error={error} />
      <form className="row bar" onSubmit={add}>
        <Field label="New entry" required rows={3} value={content} onValue={setContent} />
        <button type="submit" className="primary" aria-busy={busy}>
          Add entry
        </button>
      </form>
    </>
  );
}
