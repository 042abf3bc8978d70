import { EventEmitter, once } from "node:events";
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { startRecording } from "../support/recording.ts";
import { replayCase } from "../support/replaying.ts";
import { respond } from "../support/site.ts";
import { briefly, button, click, command, link, step } from "../support/steps.ts";

const ATTACHED = { "content-disposition": "attachment; filename=orders.csv" };
const downloaded = (download, more) => step("expect", { download, ...more });
const pages = { "/orders": respond(200, ATTACHED, "id\n7"), "/inner": "<a href=/orders>Framed</a>" };
const html = `<a href=/orders>Export</a> <a href=/orders target=_blank>Apart</a> <button>Nothing</button>
  <a id=made download=notes.txt>Made</a><iframe src=OTHER/inner></iframe>
  <script>made.href = URL.createObjectURL(new Blob(["Héllo"]))</script>`;

replayCase("a download is known by its name and its text, however it began", {
  html,
  pages,
  steps: [
    ...[click(link("Export")), downloaded({ name: "orders.csv" }), downloaded({ contains: "id\n7" })],
    ...[click(link("Apart")), downloaded({ name: { regex: "\\.csv$" } })],
    ...[click(link("Framed"), { scope: "iframe" }), downloaded({})],
    ...[click(link("Made")), click(button("Nothing")), downloaded({ name: "notes.txt", contains: "Héllo" })],
  ],
});

replayCase("a download with other contents fails", {
  html,
  pages,
  steps: [click(link("Export")), downloaded({}), downloaded({ contains: "8" }, briefly)],
  fails: "check_failed",
  detail: /found "orders.csv", which holds "id\\n7"/,
});

replayCase("an action gets no credit for an earlier one's download", {
  html,
  pages,
  steps: [click(link("Export")), downloaded({}), click(button("Nothing")), downloaded({}, briefly)],
  fails: "check_failed",
  detail: /found none/,
});

test("a download is stopped at its limit, and none outlasts the run", async () => {
  const [tmp, server] = [tempFolder(), new EventEmitter()];
  const stopped = once(server, "left");
  const huge = (_, response) => {
    response.on("close", () => server.emit("left")).writeHead(200, { ...ATTACHED, "content-length": 200 << 20 });
    response.write(Buffer.alloc(1 << 16));
  };
  const options = { pages: { ...pages, "/huge": huge }, env: { TMPDIR: tmp } };
  const { runner } = await startRecording(`${html}<a href=/huge>Huge</a>`, options);
  await runner.ask(command(click(link("Huge"))));
  await stopped;
  expect((await runner.ask(command(downloaded({}, briefly)))).error.detail).toContain("limit of 100 MiB");
  const { last } = await runner.finish(...[click(link("Export")), downloaded({ contains: "7" })].map(command));
  expect([last.action_count, readdirSync(tmp)]).toEqual([3, []]);
});
