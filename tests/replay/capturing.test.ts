import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CONTINUE, startRecording, verdict } from "../support/recording.ts";
import { command, css, evaluate, navigate } from "../support/steps.ts";

test("page_errors lists uncaught exceptions across pages, and empties unless told not to", async () => {
  const pages = { "/next": "<script>throw new Error('second')</script>" };
  const { runner } = await startRecording("<script>throw new Error('first')</script>", { pages });
  const errors = async (more) => (await runner.ask({ op: "page_errors", ...more })).evidence.result;
  await runner.ask(command(navigate("/next")));
  await runner.ask(command(evaluate("console.error('only logged')")));

  const both = [expect.stringContaining("first"), expect.stringContaining("second")];
  expect([await errors({ clear: false }), await errors(), await errors()]).toEqual([both, both, []]);
  expect((await runner.finish(CONTINUE)).last.action_count).toBe(2);
});

test("screenshot saves the viewport, the page, an area or an element, and is not recorded", async () => {
  const html = `<body style="margin:0"><div style="height:900px"></div><div id=box style="width:50px;height:100px"></div>`;
  const { runner, cwd } = await startRecording(html, { args: ["--viewport", "400x300"] });
  async function take(path, more) {
    const { evidence, error } = await runner.ask({ op: "screenshot", path, ...more });
    expect(evidence.result, error?.detail).toEqual({ path: join(cwd, path) });
    return readFileSync(join(cwd, path));
  }

  for (const [options, size] of [
    [{}, [400, 300]],
    [{ full_page: true }, [400, 1000]],
    [{ clip: { x: 5, y: 5, width: 30, height: 20 } }, [30, 20]],
    [{ locator: css("#box") }, [50, 100]],
  ]) {
    const png = await take("shots/page.png", options);
    expect.soft([png.toString("latin1", 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual(["PNG", ...size]);
  }
  expect((await take("page.jpg", { quality: 40 })).toString("hex", 0, 3)).toBe("ffd8ff");

  for (const bad of [{ path: "notes.txt" }, { path: "bad.jpg", quality: 101 }, { path: "bad.png", type: "gif" }]) {
    expect([verdict(await runner.ask({ op: "screenshot", ...bad })), existsSync(join(cwd, bad.path))]).toEqual([
      "invalid_command",
      false,
    ]);
  }
  expect((await runner.finish(CONTINUE)).last.action_count).toBe(0);
});
