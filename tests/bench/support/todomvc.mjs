// Serves the plain JavaScript TodoMVC, and builds the steps that drive it.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { dirname, extname, join } from "node:path";
import { testFile } from "./replay-process.mjs";

const APP = join(dirname(createRequire(import.meta.url).resolve("todomvc/package.json")), "examples/vanillajs");
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };

const entry = { by: "placeholder", value: "What needs to be done?" };
const click = (locator) => ({ primitive: "click", args: { locator } });
const sequence = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1)).flat();

export const addTodos = (count) =>
  sequence(count, (number) => [
    { primitive: "fill", args: { locator: entry, value: `task ${number}` } },
    { primitive: "press", args: { locator: entry, key: "Enter" } },
  ]);

export const completeTodos = (count) =>
  sequence(count, (number) => click({ by: "css", value: `#todo-list li:nth-child(${number}) .toggle` }));

export const cycleFilters = (rounds) =>
  sequence(rounds, () =>
    ["Active", "Completed", "All"].map((name) => click({ by: "role", value: "link", options: { name, exact: true } })),
  );

export const clearCompleted = click({ by: "css", value: "#clear-completed" });

/** Tells the server how many todos are completed, so that a fast but wrong run does not count. */
export const reportCompleted = {
  primitive: "evaluate",
  args: { js: `fetch("/report?completed=" + document.querySelectorAll("li.completed").length).then(() => true)` },
};

export async function serveTodoMvc() {
  const reports = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    if (pathname === "/report") {
      reports.push(Number(searchParams.get("completed")));
      return response.end();
    }
    const content = await readFile(join(APP, pathname)).catch(() => undefined);
    response.writeHead(content ? 200 : 404, { "content-type": TYPES[extname(pathname)] ?? "text/plain" }).end(content);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/index.html`;

  return {
    /** The reports since the last call. */
    takeReports: () => reports.splice(0),
    testFile: (actions) => testFile(url, actions),
    close: () => server.close().closeAllConnections(),
  };
}
