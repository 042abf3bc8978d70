// A recording must prove something, and checking that must not repeat its writes.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { servePilot } from "../browser-agent/pilot.ts";
import { tempFolder } from "../support/folders.ts";
import { go } from "../support/markup.ts";
import { CONTINUE, startRecording } from "../support/recording.ts";
import { runRunner } from "../support/runner.ts";
import { respond, serveSite } from "../support/site.ts";
import { briefly, button, click, command, link, role, text, until, visible } from "../support/steps.ts";

describe("a draft", () => {
  const GO = command(click(button("Go")));
  test.each([
    ["its last assertion failed", [GO, command(visible(text("Paid"), briefly)), GO, CONTINUE]],
    ["the input ended after a failed step", [GO, GO, command(click(button("Pay"), briefly))]],
  ])("is all that is kept when %s, and it cannot pass", async (why, input) => {
    const { site, runner, file } = await startRecording(go());
    const { code, last } = await runner.finish(...input);
    expect([code, last.draft, last.action_count, existsSync(file)]).toEqual([1, why, 2, false]);

    const replay = await runRunner(["run", "--test-file", last.path, "--headless"]);
    expect([replay.code, replay.last.error.detail]).toEqual([1, expect.stringContaining(`draft, since ${why}`)]);
    expect(site.seen).toEqual(["go", "go"]);
  });

  test("is not made of a recording whose later assertion passed", async () => {
    const { runner, file } = await startRecording(go());
    const { code } = await runner.finish(command(visible(text("Paid"), briefly)), command(visible(button("Go"))));
    expect([code, existsSync(file)]).toEqual([0, true]);
  });
});

/** A list whose first record a click deletes, on the server. */
async function serveList({ body = "", pages = {} } = {}) {
  const app = { records: ["Alder", "Birch", "Cedar"], deleted: [], resets: 0 };
  const html = (response, markup) => response.writeHead(200, { "content-type": "text/html" }).end(markup);
  const { url } = await serveSite({
    "/": (_, response) => {
      const items = app.records.map((name) => `<li>${name}`).join("");
      const form = "<form method=post action=/delete><button>Delete the first</button></form>";
      html(response, `<h1>Trees</h1><a href=/about>About</a><ul>${items}</ul>${form}${body}`);
    },
    ...pages,
    "/about": "<h1>Trees</h1><p>Since 1990</p>",
    "/delete": (_, response) => {
      app.deleted.push(app.records.shift());
      response.writeHead(303, { location: "/" }).end();
    },
    "/reset": (_, response) => {
      Object.assign(app, { records: ["Alder", "Birch", "Cedar"], resets: app.resets + 1 });
      response.end();
    },
  });
  return Object.assign(app, { url });
}

async function recordWith(app, turns, ...args) {
  const [model, cwd] = [await servePilot(...turns), tempFolder()];
  const flags = ["--instruction", "Trees", "--headless", "--timeout-ms", "3000", ...model.flags, ...args];
  return { model, cwd, ...(await runRunner(["record", app.url, ...flags], { cwd })) };
}

const DELETE = click(button("Delete the first"));
const gone = (name) => until("hidden", { locator: text(name) });
const TITLE = visible(role("heading", "Trees"));

describe("an agent's closing assertion is refused", () => {
  test.each([
    ["if it held before the last write", [DELETE, TITLE], gone("Alder"), /held before the flow's last write.*Alder/],
    ["if it misses what was never there", [DELETE, gone("Oak")], gone("Alder"), /never there.*Alder/],
    ["if it held on the first page", [click(link("About")), TITLE], visible(text("1990")), /first page.*Since 1990/],
  ])("%s, and better ones are suggested", async (_, turns, better, objection) => {
    const { model, code, last } = await recordWith(await serveList(), [...turns, "Done", better]);
    expect(model.told()[3]).toMatch(objection);
    expect([code, last.verified]).toEqual([0, true]);
  });

  test("but not on a first page that is all the flow visits", async () => {
    expect((await recordWith(await serveList(), [TITLE])).last.verified).toBe(true);
  });
});

describe("verification", () => {
  test("replays the recording's own traffic, and deletes no second record", async () => {
    const app = await serveList();
    const { code, last, stderr } = await recordWith(app, [DELETE, gone("Alder")]);
    expect(last, stderr).toMatchObject({ verified: true, verification: "recorded_traffic" });
    expect([code, app.deleted]).toEqual([0, ["Alder"]]);
  });

  test("keeps a short file that has a stream's type", async () => {
    const pages = { "/a.d.ts": respond(200, { "content-type": "video/mp2t", "content-length": 5 }, "Typed") };
    const body = `<button onclick="fetch('/a.d.ts').then(async (it) => this.after(await it.text()))">Load</button>`;
    const { last } = await recordWith(await serveList({ body, pages }), [
      click(button("Load")),
      visible(text("Typed")),
    ]);
    expect(last.verified).toBe(true);
  });

  test("notices a page that sends something else than it did", async () => {
    const sending =
      "fetch('/about', { method: 'POST', body: 'lot ' + Math.random().toString(36).replace(/\\d|\\./g, '') })";
    const app = await serveList({ body: `<button onclick="${sending}.then(() => this.after('Drawn'))">Draw</button>` });
    const { code, last } = await recordWith(app, [click(button("Draw")), visible(text("Drawn"))]);
    expect([code, last.verified, last.verification_error]).toEqual([1, false, expect.stringMatching(/other content/)]);
  });

  test.each([
    ["an address", ({ url }) => `${url}/reset`],
    ["a command", ({ url }) => `"${process.execPath}" -e "fetch('${url}/reset')"`],
  ])("is live after --reset with %s", async (_, how) => {
    const app = await serveList();
    const { code, last } = await recordWith(app, [DELETE, gone("Alder")], "--reset", how(app));
    expect(last).toMatchObject({ verified: true, verification: "live" });
    expect([code, app.resets, app.deleted]).toEqual([0, 1, ["Alder", "Alder"]]);
  });

  test("says so when it could do neither, and keeps the file", async () => {
    const app = await serveList();
    const { code, last, cwd } = await recordWith(app, [DELETE, gone("Alder")], "--reset", "echo locked >&2; exit 3");
    expect(last).toMatchObject({
      verified: false,
      verification: "none",
      verification_error: expect.stringMatching(/locked/),
    });
    expect([code, app.deleted]).toEqual([1, ["Alder"]]);
    expect(readFileSync(join(cwd, "tests/trees.md"), "utf8")).toContain("Delete the first");
  });
});
