import { useState } from "react";
import { path, useResource } from "../api";
import { keepEdit, unsavedEdit } from "../edit";
import { Link } from "../router";
import { counted, Delete, Header, WithAgents } from "../ui";
import { EditAgent } from "./editor";

export const Agents = ({ id }: { id?: string }) => (id ? <EditAgent key={id} id={id} /> : <AgentList />);

function BrokenFiles() {
  const broken = useResource<{ file: string; error: string }[]>("/broken-agents").data;
  return broken?.map(({ file, error }) => (
    <article className="card stack" key={file}>
      <div className="row">
        <h2>{file.split(/[\\/]/).at(-1)}</h2>
        <span className="badge bad">Needs fixing</span>
      </div>
      <code className="muted">{file}</code>
      <p className="problem">{error}</p>
    </article>
  ));
}

function AgentList() {
  const registered = useResource<string[]>("/registered-agents").data;
  const [deletions, setDeletions] = useState(0);
  function deleted(id: string) {
    keepEdit(id);
    setDeletions(deletions + 1);
  }
  return (
    <>
      <Header title="Agents" about="Stored agents, and those registered in code.">
        {unsavedEdit("") && <span className="badge pending">A new agent is unsaved</span>}
        <Link className="button primary" href="/new-agent">
          New agent
        </Link>
      </Header>
      <BrokenFiles key={`broken-${deletions}`} />
      <WithAgents key={deletions}>
        {(agents) => (
          <div className="cards">
            {agents.map(({ id, name, description, model, tools, eval: evals }) => (
              <article className="card stack" key={id}>
                <div className="row">
                  <h2 className="grow">
                    <Link href={path`/agents/${id}`}>{name}</Link>
                  </h2>
                  <code className="muted">{id}</code>
                </div>
                <p className="muted grow">{description ?? "No description"}</p>
                <div className="row">
                  {model?.name && <span className="badge">{`${model.provider}/${model.name}`}</span>}
                  <span className="badge">{counted(tools?.length ?? 0, "tool")}</span>
                  <span className="badge">{counted(evals?.testCases?.length ?? 0, "test case")}</span>
                  {unsavedEdit(id) && <span className="badge pending">Unsaved changes</span>}
                </div>
                <div className="row">
                  <Link className="button" href={path`/playground/${id}`}>
                    Chat
                  </Link>
                  <span className="grow" />
                  {registered?.includes(id) ? (
                    <span className="muted">Defined in code</span>
                  ) : (
                    <Delete route={path`/agents/${id}`} what={`agent ${id}`} onDone={() => deleted(id)} />
                  )}
                </div>
              </article>
            ))}
          </div>
        )}
      </WithAgents>
    </>
  );
}
