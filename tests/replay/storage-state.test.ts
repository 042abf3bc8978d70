import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { replaySteps } from "../support/replaying.ts";
import { runRunner } from "../support/runner.ts";
import { serveSite } from "../support/site.ts";
import { evaluate, IDLE, navigate } from "../support/steps.ts";

const SHOWS_STATE = "<script>saw([document.cookie, localStorage.theme])</script>";

function stateFor(origin) {
  const cookie = { domain: "127.0.0.1", path: "/", expires: -1, httpOnly: false, secure: false, sameSite: "Lax" };
  return JSON.stringify({
    cookies: [
      { ...cookie, name: "session", value: "abc" },
      { ...cookie, name: "private", value: "x", httpOnly: true },
    ],
    origins: [{ origin, localStorage: [{ name: "theme", value: "dark" }] }],
  });
}

test.each([["--storage-state"], ["--browser-mode rehydrate"]])(
  "%s loads before the first page's scripts",
  async (option) => {
    const site = await serveSite({ "/": SHOWS_STATE });
    const files = { "state.json": stateFor(site.url) };
    await replaySteps(site.url, IDLE, { files, args: [...option.split(" "), "state.json"] });
    expect(site.seen).toEqual(["session=abc,dark"]);
  },
);

test("state is loaded once, and only into its own origin", async () => {
  const site = await serveSite({ "/": SHOWS_STATE });
  const steps = [evaluate("localStorage.theme = 'light'"), navigate("/?again"), navigate(site.otherUrl)];
  await replaySteps(site.url, steps, {
    files: { "state.json": stateFor(site.url) },
    args: ["--storage-state", "state.json"],
  });
  expect(site.seen).toEqual(["session=abc,dark", "session=abc,light", ","]);
});

test("a partitioned cookie loads into its own partition", async () => {
  const site = await serveSite({ "/": "<script>saw(document.cookie)</script>" });
  const cookie = { value: "1", domain: "127.0.0.1", path: "/", expires: -1, secure: true, sameSite: "None" };
  const cookies = [
    { ...cookie, name: "own", partitionKey: "http://127.0.0.1", _crHasCrossSiteAncestor: false },
    { ...cookie, name: "embedded", partitionKey: "http://localhost", _crHasCrossSiteAncestor: true },
  ];
  const files = { "state.json": JSON.stringify({ cookies, origins: [] }) };
  await replaySteps(site.url, IDLE, { files, args: ["--storage-state", "state.json"] });
  expect(site.seen).toEqual(["own=1"]);
});

test("a state with no cookies loads", async () => {
  const site = await serveSite({ "/": SHOWS_STATE });
  const files = { "state.json": JSON.stringify({ ...JSON.parse(stateFor(site.url)), cookies: [] }) };
  const { code } = await replaySteps(site.url, [evaluate("1")], { files, args: ["--storage-state", "state.json"] });
  expect([code, site.seen]).toEqual([0, [",dark"]]);
});

test("record loads it too", async () => {
  const site = await serveSite({ "/": SHOWS_STATE });
  const cwd = tempFolder({ "state.json": stateFor(site.url) });
  await runRunner(["record", site.url, "--instruction", "Try", "--headless", "--storage-state", "state.json"], { cwd });
  expect(site.seen).toEqual(["session=abc,dark"]);
});

test.each([
  ["missing", {}],
  ["damaged", { "state.json": "{" }],
])("a %s state file is refused by name", async (_fault, files) => {
  const site = await serveSite({ "/": SHOWS_STATE });
  const { code, last } = await replaySteps(site.url, IDLE, { files, args: ["--storage-state", "state.json"] });
  expect([code, last.type, site.requests]).toEqual([1, "runner_error", []]);
  expect(last.error.detail).toContain("state.json");
});
