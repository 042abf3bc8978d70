import { describe, expect, test } from "vitest";
import { savedActions, savedEvidence, startRecording } from "../support/recording.ts";
import { replayCase, replaySteps } from "../support/replaying.ts";
import { runRunner } from "../support/runner.ts";
import { respond, serveSite } from "../support/site.ts";
import { serveSocket } from "../support/sockets.ts";
import * as steps from "../support/steps.ts";
import { afterRequest, fails, form, key, passes, post, recordThenChange } from "./cases.ts";

const { button, click, command, css, evaluate, link, navigate, role, text, until, visible } = steps;
const hidden = (locator) => until("hidden", { locator });
const saving = (code) => `<button onclick="note.textContent='Saved'; ${code}">Save</button><p id=note></p>`;
const SAVE = [click(button("Save")), visible(text("Saved"))];

describe("a write", () => {
  const hopeful = { before: saving(post("save", "?delay=200")), steps: SAVE, seen: ["save"] };
  fails("that is refused behind a hopeful message", /POST \/do\/save got 403/, {
    ...hopeful,
    laterStatuses: { save: 403 },
  });
  fails("that gets no answer", /no answer/, {
    ...hopeful,
    laterStatuses: { save: "reset" },
    seen: expect.arrayContaining(["save"]),
  });
  fails("that is no longer sent", /did not send POST \/do\/save/, { ...hopeful, after: saving(""), seen: [] });
  fails("that a later timer sends, and that is refused", /got 500/, {
    before: saving(`setTimeout(() => ${post("save")}, 300)`),
    steps: SAVE,
    pace: 600,
    laterStatuses: { save: 500 },
    seen: ["save"],
  });
  passes("that a timer of the page's load sent, and that does not come again", {
    before: `${saving("")}<script>(function poll() { note.textContent ? ${post("layout")} : setTimeout(poll, 1000) })()</script>`,
    after: saving(""),
    steps: [...SAVE, evaluate("new Promise((done) => setTimeout(done, 1100))")],
  });
  fails("that is named like a beacon, but is all that its step sends", /POST \/do\/logs got 500/, {
    before: saving(post("logs")),
    steps: SAVE,
    laterStatuses: { logs: 500 },
    seen: ["logs"],
  });
  passes("whose beacon is refused", {
    before: saving(`${post("save")}.then(() => ${post("track")})`),
    steps: SAVE,
    pace: 200,
    laterStatuses: { track: 500 },
    seen: expect.arrayContaining(["save"]),
  });
  passes("that has moved to another address", { ...hopeful, after: saving(post("notes/save")), seen: ["notes/save"] });
  fails("in whose place the page reports an error", /did not send POST \/do\/save/, {
    ...hopeful,
    after: saving(post("client/errors")),
    seen: ["client/errors"],
  });
  fails("that has moved, and is refused there", /got 500/, {
    ...hopeful,
    after: saving(post("notes/save")),
    laterStatuses: { "notes/save": 500 },
    seen: ["notes/save"],
  });
  passes("that names another record", {
    before: saving(post("books/17")),
    after: saving(post("books/342")),
    steps: SAVE,
    seen: ["books/342"],
  });
  passes("that was refused in the recording too", { ...hopeful, statuses: { save: 401 } });
  passes("whose step has its effects turned off", {
    ...hopeful,
    steps: [click(button("Save"), { effects: false }), SAVE[1]],
    after: saving(""),
    seen: [],
  });
  passes("that was only a query, and is no longer sent", {
    before: saving("fetch('/do/graph', { method: 'POST', body: JSON.stringify({ query: '{ notes { id } }' }) })"),
    after: saving(""),
    steps: SAVE,
    pace: 200,
  });
  passes("to another site is no effect", {
    before: saving("fetch('OTHER/ad', { method: 'POST', mode: 'no-cors' })"),
    steps: SAVE,
    pace: 200,
    pages: { "/ad": "" },
    laterPages: { "/ad": respond(500) },
  });

  test("is kept without its body, its query or its ids", async () => {
    const before = saving("fetch('/do/books/17?token=private', { method: 'POST', body: 'private' })");
    const { file } = await recordThenChange({ before, steps: SAVE });
    expect(savedEvidence(file)[0].effects).toMatchObject([{ request: "POST /do/books/*", status: "2xx" }]);
    expect(JSON.stringify(savedEvidence(file))).not.toContain("private");
  });
});

describe("a page", () => {
  fails("that a link opens, and that is now an error", /GET \/do\/report got 500/, {
    before: "<a href=/do/report>Report</a>",
    steps: [click(link("Report"))],
    laterStatuses: { report: 500 },
    seen: ["report"],
  });
  replayCase("that `navigate` opens must be no error", {
    steps: [navigate("/lost")],
    fails: "navigation_failed",
    detail: /got 404/,
  });
  replayCase("unless the step gives that status", { steps: [navigate("/lost", { status: 404 })] });

  test("that comes first must be no error, unless it was one in the recording", async () => {
    const { site, runner, file } = await startRecording("", { path: "/lost" });
    await runner.finish(command(navigate("/gone")), command(visible(text("Not found"))));
    expect(savedActions(file)[0].args.status).toBe(404);
    expect((await runRunner(["run", "--test-file", file, "--headless"])).code).toBe(0);

    const { last } = await replaySteps(`${site.url}/lost`, [hidden(text("Oops"))]);
    expect(last.blocks[0].error.detail).toContain("got 404");
  });
});

describe("a text", () => {
  const reads = (before, after, wanted) => ({ before, after, steps: [visible(text(wanted))] });
  fails("inside a longer number", /longer word or number/, reads("<p>2 seats", "<p>12 seats", "2 seats"));
  fails("inside a longer word", /longer word/, reads("<p>Card valid", "<p>Card invalid", "valid"));
  fails("under a negation", /negation|opposite/, reads("<p>Draft saved", "<p>Draft not saved", "saved"));
  fails("in bold, under a negation", /negation/, reads("<p>It was <b>sent</b>", "<p>It was not <b>sent</b>", "sent"));
  passes("among numbers that move", reads("<p>Ticket 88 opened at 10:02", "<p>Ticket 131 opened at 16:45", "opened"));
  passes("that was part of a word all along", reads("<p>Uploading", "<p>Uploading", "Upload"));
  fails("that a script found, and no longer finds", /gave false/, {
    before: "<p>Open",
    after: "<p>Closed",
    steps: [evaluate("document.body.innerText.includes('Open')")],
  });
});

describe("an absence", () => {
  const files = (code) =>
    `<main id=m><h1>Files</h1><a id=a href=#>notes.txt</a><button onclick="${code}">Delete</button></main>`;
  const deletion = { before: files("a.remove()"), steps: [click(button("Delete")), hidden(link("notes.txt"))] };
  passes("on the recorded page", deletion);
  fails("on a blank page", /gone too/, { ...deletion, after: files("m.remove()") });
  fails("behind a dialog", /gone too/, {
    ...deletion,
    after: `${files("m.ariaHidden = true; d.hidden = false")}<div id=d role=dialog hidden>That failed</div>`,
  });
  fails("on an error page", /got 500/, {
    ...deletion,
    before: `<a href=#>notes.txt</a>${form("delete", "<button>Delete</button>")}`,
    laterStatuses: { delete: 500 },
    seen: ["delete"],
  });
  const list = (items) => `<h1>Teams</h1><ul id=l></ul>${afterRequest(300, `l.innerHTML = "${items}"`)}`;
  fails("is judged once the list has come", /stayed visible/, {
    before: list("<li>Sales"),
    after: list("<li>Sales<li>Audit"),
    steps: [visible(role("heading", "Teams")), hidden(text("Audit"))],
    pace: 700,
  });
});

test.each([
  ["no steps", [], /no steps/],
  ["an unknown argument in a wait", [visible(css("p"), { text: "Paid" })], /has no `text`/],
])("a file with %s is refused", async (_, actions, why) => {
  const site = await serveSite({ "/": key("Go") });
  const { code, last } = await replaySteps(site.url, actions);
  expect([code, last.error, site.requests]).toEqual([
    1,
    { class: "invalid_test_file", detail: expect.stringMatching(why) },
    [],
  ]);
});

describe("typed text", () => {
  const editor = (send) => `<label>Title <input id=field></label>${saving(send)}`;
  const posting = (body) => editor(`fetch('/do/save', { method: 'POST', body: ${body} })`);
  const flow = {
    before: posting("JSON.stringify({ title: field.value })"),
    steps: [steps.fill(steps.label("Title"), "Crème {{unique}}"), ...SAVE],
    seen: ["save"],
  };
  fails("must be in the write that held it", /did not hold the text typed into .*Title/, {
    ...flow,
    after: posting("JSON.stringify({ title: field.valu })"),
  });
  fails("may be a number", /did not hold the text/, {
    ...flow,
    steps: [steps.fill(steps.label("Title"), "1250.50"), ...SAVE],
    after: posting("JSON.stringify({ title: field.valu })"),
  });
  passes("may be sent in another form", { ...flow, after: posting("new URLSearchParams({ name: field.value })") });
  passes("may be in a body that is too long to read", { ...flow, after: posting("field.value.padStart(50000)") });

  test("must go over the WebSocket that it went over", async () => {
    const { url } = await serveSocket();
    const page = (message) => `${editor(`socket.send(${message})`)}<script>socket = new WebSocket("${url}")</script>`;
    const { site, replay } = await recordThenChange({ ...flow, before: page("field.value"), pace: 100 });
    expect((await replay()).code).toBe(0);
    site.pages["/"] = page("field.valu");
    expect((await replay()).last.blocks[0].error.detail).toMatch(/did not send WS/);
  });
});
