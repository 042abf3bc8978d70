// Writes to a file system that is really full: a small tmpfs, mounted in a namespace of the test's own child.
import { once } from "node:events";
import { closeSync, cpSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { JsonFileStore } from "@agent-runner/core";
import { SqliteStore } from "@agent-runner/store-sqlite";
import { describe, expect, onTestFinished, test } from "vitest";
import { client, passAll, scriptedRegion } from "../orchestrator/harness.ts";
import { closing, wholeTurns } from "../stores/records.ts";
import { tempFolder } from "../support/folders.ts";
import { go } from "../support/markup.ts";
import { savedActions, startRecording } from "../support/recording.ts";
import { serveSite } from "../support/site.ts";
import { click, command, evaluate, testid } from "../support/steps.ts";
import { bin, deferred, expectNoLeak, MIB, moduleArgs, serveNoop, show, startUnder, TOKEN } from "./support.ts";

const SIZE = 4 * MIB;
const NO_ROOM = /no space left|disk is full/i;

/** The disk is at `path` for the one process that `start` starts, and at `view` for the test, also after its end. */
function smallDisk(files = {}) {
  const path = tempFolder();
  const mount = `mount -t tmpfs -o size=${SIZE} tmpfs "$0" && echo && read -r go && exec "$@"`;
  const wrapper = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", mount, path];
  const disk = {
    path,
    view: "",
    fill: () => expect(() => writeFileSync(join(disk.view, "ballast"), Buffer.alloc(SIZE + 1))).toThrow("ENOSPC"),
    free: () => rmSync(join(disk.view, "ballast")),
    async start(cwd, args, env, { isFull = false } = {}) {
      const started = startUnder(wrapper, cwd, args, env);
      const [line] = await Promise.race([once(started.child.stdout, "data"), started.exited.then(() => [])]);
      expect(line, `the disk could not be mounted: ${started.output.stderr}`).toBe("\n");
      const descriptor = openSync(`/proc/${started.child.pid}/root${path}`, "r");
      onTestFinished(() => closeSync(descriptor));
      disk.view = `/proc/self/fd/${descriptor}/`;
      for (const [name, content] of Object.entries(files)) writeFileSync(join(disk.view, name), content);
      if (isFull) disk.fill();
      started.child.stdin.write("\n");
      return started;
    },
  };
  return disk;
}

/** Starts a process with the store, which appends the turn that `append` names and answers "stored" or the error. */
async function startWriter(disk, Store, from, name) {
  const script = `import { createInterface } from "node:readline";
    import { ${Store} } from "${from}";
    const store = new ${Store}(${JSON.stringify(join(disk.path, name))});
    const attachments = [{ mediaType: "image/png", data: "AAAA".repeat(10_000) }];
    const message = (content) => ({ role: "user", content, timestamp: new Date().toISOString(), attachments });
    for await (const turn of createInterface({ input: process.stdin })) {
      const appending = store.append("shared", [message(turn + "?"), message(turn + "!")]);
      console.log(await appending.then(() => "stored", (error) => error.code + " " + error.message));
    }
    await store.close();`;
  const writer = await disk.start(import.meta.dirname, moduleArgs(script));
  const answers = createInterface({ input: writer.child.stdout })[Symbol.asyncIterator]();
  async function append(turn) {
    writer.child.stdin.write(`${turn}\n`);
    return (await answers.next()).value ?? writer.output.stderr;
  }
  return { ...writer, append };
}

describe("under a fault, a full disk", () => {
  test.each([
    ["JsonFileStore", JsonFileStore, "@agent-runner/core", "store", "shared.json"],
    ["SqliteStore", SqliteStore, "@agent-runner/store-sqlite", "store.db", "store.db"],
  ])("%s names its file, keeps every acknowledged turn and recovers", async (kind, Store, from, name, file) => {
    const disk = smallDisk();
    const { child, exited, append } = await startWriter(disk, kind, from, name);
    expect([await append("first"), await append("second")]).toEqual(["stored", "stored"]);
    const listing = () => readdirSync(disk.view, { recursive: true }).sort();
    disk.fill();
    const files = listing();
    const error = await append("refused");
    show(kind, { error });
    expect(error).toMatch(/^STORE_ERROR /);
    expect(error).toMatch(NO_ROOM);
    expect.soft(error).toContain(file);
    await expectNoLeak(kind, child.pid, 200, async () => expect(await append("refused")).toBe(error));
    expect(listing()).toEqual(files);

    disk.free();
    expect(await append("last")).toBe("stored");
    child.stdin.end();
    expect((await exited).code).toBe(0);
    const copy = join(tempFolder(), name);
    cpSync(join(disk.view, name), copy, { recursive: true });
    expect(wholeTurns(await closing(new Store(copy)).getMessages("shared"))).toEqual(["first", "second", "last"]);
  });

  test("the orchestrator refuses new runs, and finishes an accepted one once there is room", async () => {
    const disk = smallDisk();
    const { promise: released, resolve: release } = deferred();
    const eu = await scriptedRegion((response, call) => released.then(() => passAll(response, call)));
    const store = join(disk.path, "runs.db");
    const { child, url, output } = await serveNoop({ start: disk.start, regions: { eu: eu.url }, store });
    const api = client(url, TOKEN);
    const body = { mode: "remote", runners: [{ name: "noop", region: "eu" }] };
    const accepted = await api.submit(body);
    await expect.poll(() => eu.calls).toHaveLength(1);

    disk.fill();
    release();
    const refusal = await api.send("", { body });
    show("orchestrator", { status: refusal.status, ...refusal.body });
    expect.soft(refusal.body.message).toMatch(NO_ROOM);
    const refuse = async () => expect((await api.send("", { body })).status).toBe(500);
    await expectNoLeak("orchestrator", child.pid, 200, refuse);
    expect((await api.status(accepted)).state).toBe("running");
    expect((await fetch(`${url}/health`)).status).toBe(503);

    disk.free();
    expect((await fetch(`${url}/health`)).status).toBe(200);
    const finished = await api.finished(accepted);
    expect(finished, output.stderr).toMatchObject({ state: "completed", summary: { passed: 1 } });
    show("accepted run", { callsToRegion: eu.calls.length });
    const next = await api.run(body);
    expect([next.state, await api.ids()]).toEqual(["completed", [next.runId, accepted]]);
  });

  test("a recording is saved in the temporary folder, and leaves no partial file", async () => {
    const [disk, tmp, site] = [smallDisk(), tempFolder(), await serveSite({ "/": "" })];
    const options = ["--instruction", "Try the page", "--out", join(disk.path, "flow.md"), "--headless"];
    const args = [bin("st4ck-runner"), "record", site.url, ...options];
    const { child, exited } = await disk.start(tempFolder(), args, { TMPDIR: tmp }, { isFull: true });
    child.stdin.end(`${JSON.stringify(command(evaluate("1")))}\n`);
    const { code, stderr } = await exited;
    expect([code, stderr]).toEqual([0, expect.stringMatching(NO_ROOM)]);
    expect(stderr).toContain(join(tmp, "flow.md"));
    expect(savedActions(join(tmp, "flow.md"))).toHaveLength(1);
    expect(readdirSync(disk.view)).toEqual(["ballast"]);
  });

  test("--update fails, and the test file stays as it was", async () => {
    const { site, runner, file } = await startRecording(go("data-testid=old"));
    await runner.finish(command(click(testid("old"))));
    site.pages["/"] = go("data-testid=new");
    const saved = readFileSync(file, "utf8");
    const disk = smallDisk({ "flow.md": saved });
    const args = [bin("st4ck-runner"), "run", "--test-file", join(disk.path, "flow.md"), "--update", "--headless"];
    const { code, stderr } = await (await disk.start(tempFolder(), args, {}, { isFull: true })).exited;
    expect([code, stderr]).toEqual([1, expect.stringMatching(/flow\.md was not updated.*no space left/i)]);
    expect(readFileSync(join(disk.view, "flow.md"), "utf8")).toBe(saved);
    expect(readdirSync(disk.view).sort()).toEqual(["ballast", "flow.md"]);
  });
});
