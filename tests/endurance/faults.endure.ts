// The faults that the suite does not already cover.
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { JsonFileStore } from "@agent-runner/core";
import { SqliteStore } from "@agent-runner/store-sqlite";
import { describe, expect, test } from "vitest";
import { closing, message, range, wholeTurns } from "../stores/records.ts";
import { tempFolder } from "../support/folders.ts";
import { chunk, EVENT_STREAM, eventText, sse, wired } from "../support/model-server.ts";
import { MIB, mebibytes, runLimited, serveNoop, show, TOKEN } from "./support.ts";

describe("under a fault", () => {
  test.each([
    ["JsonFileStore", JsonFileStore, "store"],
    ["SqliteStore", SqliteStore, "store.db"],
  ])("%s with no room names the failure and keeps every acknowledged turn", async (kind, Store, name) => {
    const folder = tempFolder();
    const location = join(folder, name);
    const writer = ["../stores/writer.mjs", kind, location, "turn", "100", "25000"];
    const { status, stdout, stderr } = runLimited(`--fsize=${MIB}`, writer);
    expect([status, stderr]).toEqual([1, expect.stringContaining("STORE_ERROR")]);
    expect(stderr).toMatch(/too large|disk/i);
    const acknowledged = stdout.trim().split("\n");
    show(kind, { acknowledged: acknowledged.length, error: stderr.match(/^AgentRunnerError.*/m)?.[0] });
    if (Store === JsonFileStore) {
      expect(readdirSync(join(location, "sessions")).filter((file) => !file.endsWith(".lock"))).toEqual([
        "shared.json",
      ]);
    }

    const store = closing(new Store(location));
    await store.append("shared", [message("last?"), message("last!")]);
    expect(wholeTurns(await store.getMessages("shared"))).toEqual([...acknowledged, "last"]);
  });

  test("clients that leave in the middle of a body leave no socket open", async () => {
    const { child, url, post } = await serveNoop();
    const openFiles = () => readdirSync(`/proc/${child.pid}/fd`).length;
    const headers = { authorization: `Bearer ${TOKEN}`, "content-length": MIB, expect: "100-continue" };
    async function leaveEarly() {
      const sending = request(`${url}/api/runner/execute`, { method: "POST", headers, agent: false });
      await once(sending, "continue");
      sending.write(Buffer.alloc(MIB / 4), () => sending.destroy());
      await once(sending, "error");
    }
    await leaveEarly();
    const before = openFiles();
    const residentMiB = [];
    for (const _round of range(4)) {
      for (const _client of range(500)) await leaveEarly();
      residentMiB.push(mebibytes(child.pid, "VmRSS"));
    }
    show("after each 500 disconnects", { residentMiB });
    await expect.poll(openFiles).toBeLessThanOrEqual(before);
    expect((await post("/api/runner/execute", `{"runners":["noop"]}`)).status).toBe(200);
  });

  test("a slow reader of a stream gets every piece in order", async () => {
    const pieces = range(20_000).map((index) => `${index} `);
    const events = [...pieces.map((content) => chunk({ content })), chunk({}, "stop"), "[DONE]"];
    const { runner } = await wired("openai", [sse(events)]);
    const stream = runner.stream("a", "hi");
    let text = "";
    let count = 0;
    for await (const event of stream) {
      if (event.type === "text-delta") text += event.text;
      if (count++ % 200 === 0) await sleep(20);
    }
    expect(text).toBe(pieces.join(""));
    expect((await stream.result).output).toBe(text);
  });

  test("a reader that gives up closes the connection to the model", async () => {
    let isClosed = false;
    const endless = (response) => {
      response.on("close", () => {
        isClosed = true;
      });
      response.writeHead(200, EVENT_STREAM).write(eventText([chunk({ content: "first" })]));
    };
    const stream = (await wired("openai", [endless])).runner.stream("a", "hi");
    for await (const _event of stream) break;
    await expect(stream.result).rejects.toThrow(/cancel/i);
    await expect.poll(() => isClosed).toBe(true);
  });
});
