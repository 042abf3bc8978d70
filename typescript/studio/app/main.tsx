import { type ComponentType, useEffect, useRef, useState } from "react";
import { createRoot } from "react-dom/client";
import { takeToken } from "./api";
import { hasUnsavedEdits } from "./edit";
import { Agents } from "./pages/agents";
import { Context } from "./pages/context";
import { NewAgent } from "./pages/editor";
import { Evals } from "./pages/evals";
import { Logs } from "./pages/logs";
import { Playground } from "./pages/playground";
import { Sessions } from "./pages/sessions";
import { Tools } from "./pages/tools";
import { Link, useRoute } from "./router";
import { Empty } from "./ui";

const PAGES: { name: string; icon: string; Page: ComponentType<{ id?: string }> }[] = [
  { name: "Agents", Page: Agents, icon: "M4 8h16v12H4zM12 8V4M9 13v2M15 13v2" },
  { name: "Playground", Page: Playground, icon: "M4 5h16v11H9l-5 4z" },
  { name: "Tools", Page: Tools, icon: "M8 7l-5 5 5 5M16 7l5 5-5 5M13 5l-2 14" },
  { name: "Evals", Page: Evals, icon: "M4 4h16v16H4zM8 12l3 3 5-6" },
  { name: "Sessions", Page: Sessions, icon: "M12 3a9 9 0 100 18 9 9 0 000-18M12 7v5l3 2" },
  { name: "Context", Page: Context, icon: "M12 4l9 5-9 5-9-5zM3 14l9 5 9-5" },
  { name: "Logs", Page: Logs, icon: "M5 20v-8M12 20V4M19 20V9" },
];

const Missing = () => (
  <Empty title="Page not found">
    <Link href="/agents">Go to the agents</Link>
  </Empty>
);

function ThemeSwitch() {
  const [theme, setTheme] = useState(localStorage.getItem("theme") ?? "system");
  useEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem("theme", theme);
  }, [theme]);
  return (
    <select aria-label="Theme" value={theme} onChange={(event) => setTheme(event.target.value)}>
      <option value="system">System theme</option>
      <option value="light">Light theme</option>
      <option value="dark">Dark theme</option>
    </select>
  );
}

function App() {
  const { section, id } = useRoute();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(section);
  useEffect(() => {
    if (shown.current !== section) main.current?.focus();
    shown.current = section;
  }, [section]);
  const current = PAGES.find(({ name }) => name.toLowerCase() === section);
  const Page = current?.Page ?? (section === "new-agent" ? NewAgent : Missing);
  return (
    <>
      <a className="skip button" href="#main">
        Skip to content
      </a>
      <nav aria-label="Pages">
        <strong>Agent Studio</strong>
        {PAGES.map((page) => (
          <Link
            key={page.name}
            href={`/${page.name.toLowerCase()}`}
            aria-current={page === current ? "page" : undefined}
          >
            <svg viewBox="0 0 24 24" aria-hidden="true">
              <path d={page.icon} />
            </svg>
            {page.name}
          </Link>
        ))}
        <ThemeSwitch />
      </nav>
      <main id="main" ref={main} tabIndex={-1}>
        <Page id={id} />
      </main>
    </>
  );
}

takeToken();
addEventListener("hashchange", () => takeToken() && location.reload());
// Unsaved edits last only as long as the tab.
addEventListener("beforeunload", (event) => hasUnsavedEdits() && event.preventDefault());
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
