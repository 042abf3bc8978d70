import { Component, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { createRoot } from "react-dom/client";
import { Problem } from "../../studio/app/basics";
import { moment } from "./format";
import { stale } from "./live";
import { Monitor } from "./pages/monitor";
import { Monitors } from "./pages/monitors";
import { Run } from "./pages/run";
import { Runs } from "./pages/runs";
import { SignIn } from "./pages/sign-in";
import { Link, place, scrollPositionOf } from "./router";
import { findToken, session } from "./session";
import { useStore } from "./store";

function StaleNotice() {
  const [oldest] = useStore(stale).toSorted((a, b) => a.at - b.at);
  if (!oldest) return null;
  return (
    <p className="notice error" role="alert">
      <strong>Not updating.</strong> {oldest.reason} This is from {moment(oldest.at)}. Trying again…
    </p>
  );
}

/** Without it, an answer that cannot be drawn would take the navigation away too. */
class Boundary extends Component<{ children: ReactNode }, { error?: string }> {
  override state: { error?: string } = {};
  static getDerivedStateFromError = (error: unknown) => ({ error: `This page could not be shown. ${error}` });
  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <main>
        <Problem error={this.state.error} />
      </main>
    );
  }
}

function App() {
  const { entry, query } = useStore(place);
  const { token, needsToken, problem } = useStore(session);
  const [hasNoMonitors, setHasNoMonitors] = useState(false);
  const content = useRef<HTMLDivElement>(null);
  const firstEntry = useRef<string>(entry);
  useLayoutEffect(() => {
    if (entry === firstEntry.current) return;
    firstEntry.current = "";
    content.current?.focus({ preventScroll: true });
    scrollTo(0, scrollPositionOf(entry));
  }, [entry]);

  const view = query.view ?? (query.run || (hasNoMonitors && !query.monitor) ? "runs" : "monitors");
  function page() {
    if (needsToken) return <SignIn problem={problem} />;
    if (query.run) return <Run id={query.run} />;
    if (view === "runs") return <Runs />;
    return query.monitor ? <Monitor name={query.monitor} /> : <Monitors onIsEmpty={setHasNoMonitors} />;
  }
  return (
    <>
      <header className="top">
        <div className="row">
          <strong className="brand">Runner Kit</strong>
          <nav aria-label="Pages" className="row">
            <Link to={{ view: "monitors" }} aria-current={view === "runs" ? undefined : "page"}>
              Monitors
            </Link>
            <Link to={{ view: "runs" }} aria-current={view === "runs" ? "page" : undefined}>
              Runs
            </Link>
          </nav>
        </div>
      </header>
      <div className="content" ref={content} tabIndex={-1}>
        <Boundary key={`${entry} ${token}`}>{page()}</Boundary>
      </div>
      <footer>
        <StaleNotice />
      </footer>
    </>
  );
}

findToken();
addEventListener("hashchange", findToken);
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
