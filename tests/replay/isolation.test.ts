// One test tries to leave something for the next, which must find what the first one of the run found.
import { describe, expect, test } from "vitest";
import { startSuite } from "../support/replaying.ts";
import { respond, serveSite } from "../support/site.ts";
import {
  block,
  button,
  click,
  css,
  evaluate,
  hover,
  navigate,
  press,
  report,
  step,
  testFile,
  text,
  visible,
} from "../support/steps.ts";

const IS_FAST =
  process.env.RUNNER_KIT_FAST_PATH !== "0" && /headless.shell/.test(process.env.CHROME_PATH ?? "headless-shell");
const SCRIPT = { "content-type": "text/javascript" };
const FOR_A_YEAR = { "cache-control": "max-age=31536000, immutable" };
const run = (js) => evaluate(`(async () => { ${js} })()`);
const asked = (js) => `await new Promise((done) => { ${js} })`;
const framed = (url) =>
  asked(`onmessage = (event) => done(event.data); document.body.innerHTML += '<iframe src="${url}"></iframe>'`);

const FINDINGS = `return {
  cookie: await (await fetch("/cookies")).text(),
  local: { ...localStorage },
  session: { ...sessionStorage },
  databases: await indexedDB.databases(),
  caches: await caches.keys(),
  files: await Array.fromAsync((await navigator.storage.getDirectory()).keys()),
  buckets: await navigator.storageBuckets.keys(),
  locks: (await navigator.locks.query()).held.length,
  workers: (await navigator.serviceWorker.getRegistrations()).length,
  name: window.name,
  history: [history.length, history.state, navigation.entries().length, document.referrer],
  opener: !!opener,
  hovered: document.querySelectorAll(":hover").length,
  wasActivated: wasActivated,
  geolocation: (await navigator.permissions.query({ name: "geolocation" })).state,
  guarded: (await fetch("/guarded")).status,
  private: await (await fetch("/private", { cache: "force-cache" })).text(),
  listeners: ${asked(`const channel = new BroadcastChannel("a"); channel.onmessage = () => done(true); channel.postMessage(0); setTimeout(done, 300, false)`)},
  lateCookie: await (await fetch("/cookies?delay=300")).text(),
  otherSite: ${framed("OTHER/frame")},
}`;

async function serveApp() {
  const site = await serveSite({
    "/": "<script>wasActivated = navigator.userActivation.hasBeenActive</script><button style='width: 100vw; height: 100vh'>Go</button>",
    "/frame":
      "<script>parent.postMessage([localStorage.a, sessionStorage.a], '*'); if (location.hash) localStorage.a = sessionStorage.a = 1</script>",
    "/listener":
      "<script>const channel = new BroadcastChannel('a'); channel.onmessage = () => channel.postMessage(0)</script>",
    "/cookies": (request, response) => response.end(request.headers.cookie),
    "/sign-in": respond(200, { "set-cookie": "session=1; HttpOnly; Max-Age=999" }),
    "/private": (request, response) =>
      response.writeHead(200, { "cache-control": "private, max-age=999" }).end(request.headers.cookie),
    "/guarded": (request, response) =>
      response.writeHead(request.headers.authorization ? 200 : 401, { "www-authenticate": "Basic realm=a" }).end(),
    "/worker.js": respond(200, SCRIPT, "setInterval(() => caches.open('worker'), 1)"),
  });
  return site;
}

/** Runs the tests in turn, and tells for each whether it got a tab that had been used. */
async function inTurn(site, ...tests) {
  const files = Object.fromEntries(tests.map((steps, at) => [`all/${at}.md`, steps]));
  const runner = startSuite(site, files, ["--test-file=all", "--workers=1"], {
    RUNNER_KIT_LOG: "kit_browser::chrome=debug",
  });
  const { last, stderr } = await runner.finish();
  return { last, stderr, reused: [...stderr.matchAll(/is_reused=(\w+)/g)].map(([, value]) => value === "true") };
}

describe.each([
  {
    what: "cookies, storage, a name, history and a cached private reply",
    isWiped: true,
    steps: () => [
      navigate("/?second"),
      click(button("Go")),
      hover(button("Go")),
      step("mock", { url: "**/guarded", status: 200 }),
      run(`await fetch("/sign-in"); await (await fetch("/private")).text();
        document.cookie = localStorage.a = sessionStorage.a = window.name = "a=1";
        ${asked("indexedDB.open('a').onsuccess = done")};
        await caches.open("a");
        await (await navigator.storage.getDirectory()).getFileHandle("a", { create: true });
        await navigator.storageBuckets.open("a");
        navigator.locks.request("a", () => new Promise(() => {}));
        await new Promise((done) => navigator.geolocation.getCurrentPosition(done, done));
        history.pushState("a", "", "/?third")`),
    ],
  },
  {
    what: "what is written all the time, or as the page goes",
    isWiped: true,
    steps: () => [
      run(`const write = () => { document.cookie = localStorage.a = sessionStorage.a = window.name = "a=1"; caches.open("a") };
        setInterval(write, 1);
        for (const type of ["beforeunload", "pagehide", "unload", "visibilitychange"])
          addEventListener(type, () => { write(); navigator.sendBeacon("/sign-in?delay=100") })`),
    ],
  },
  { what: "a beacon that is answered late", steps: () => [run("navigator.sendBeacon('/sign-in?delay=400')")] },
  {
    what: "a beacon of an earlier page",
    steps: () => [run("fetch('/sign-in?delay=600', { keepalive: true })"), navigate("/?second")],
  },
  { what: "a deferred fetch", steps: () => [run("globalThis.fetchLater?.('/sign-in?delay=100')")] },
  { what: "a service worker", steps: () => [run("await navigator.serviceWorker.register('/worker.js')")] },
  { what: "a worker", steps: () => [run(`new Worker("/worker.js"); ${asked("setTimeout(done, 200)")}`)] },
  { what: "a shared worker", steps: () => [run(`new SharedWorker("/worker.js"); ${asked("setTimeout(done, 200)")}`)] },
  { what: "an open tab", steps: () => [run(`open("/listener", "", "noopener"); ${asked("setTimeout(done, 300)")}`)] },
  { what: "another site's storage", steps: (site) => [run(framed(`${site.otherUrl}/frame#write`))] },
  {
    what: "HTTP credentials",
    steps: () => [
      run(
        asked(
          "const it = new XMLHttpRequest(); it.open('GET', '/guarded', true, 'ann', 'pw'); it.onloadend = done; it.send()",
        ),
      ),
    ],
  },
])("$what", ({ steps, isWiped }) => {
  test("does not reach the next test", async () => {
    const site = await serveApp();
    const look = [run(`saw(JSON.stringify(await (async () => { ${FINDINGS.replace("OTHER", site.otherUrl)} })()))`)];
    const { last, stderr, reused } = await inTurn(site, look, steps(site), look);
    expect(last, stderr).toMatchObject({ passed: 3 });
    const [first, next] = site.seen.map((findings) => JSON.parse(findings));
    expect(next).toEqual(first);
    if (isWiped) expect(reused).toEqual([false, false, IS_FAST]);
  });
});

test.each([
  ["changed", respond(200, { ...SCRIPT, ...FOR_A_YEAR }, "document.write('Broken')")],
  ["lost", respond(404)],
])("a bundle that the server has %s since the last test is noticed", async (_, later) => {
  const site = await serveSite({
    "/": respond(200, { "content-type": "text/html", ...FOR_A_YEAR }, "<body><script src=/app.js></script>"),
    "/app.js": (request, response) => {
      site.pages["/app.js"] = later;
      respond(200, { ...SCRIPT, ...FOR_A_YEAR }, "document.write('Ready')")(request, response);
    },
  });
  const steps = [visible(text("Ready"), { timeout_ms: 1000 })];
  const { last, reused } = await inTurn(site, steps, steps);
  expect([last, reused]).toMatchObject([{ passed: 1, failed: 1 }, [false, IS_FAST]]);
});

test("a reused tab has the next test's own settings", async () => {
  const site = await serveSite({ "/": "" });
  const look = [
    report(
      "[innerWidth, navigator.language, new Date(0).getHours(), matchMedia('(prefers-color-scheme: dark)').matches]",
    ),
  ];
  const settings = "viewport: 500x500\nlocale: de-DE\ntimezone: Asia/Tokyo\ncolor_scheme: dark\nbase_url:";
  const emulated = testFile(site.url, [block(look)]).replace("base_url:", settings);
  await inTurn(site, look, emulated, look);
  expect(site.seen).toEqual([site.seen[0], "500,de-DE,9,true", site.seen[0]]);
});

test("what one test has copied is not pasted in the next", async () => {
  const site = await serveSite({ "/": "<input id=field>" });
  const paste = [press("Control+v", css("input")), report("field.value.length")];
  await inTurn(site, [run("await navigator.clipboard.writeText('left')"), ...paste], paste);
  expect(site.seen).toEqual(["4", "0"]);
});

test("nor in one that runs beside it on the plain path", async () => {
  const site = await serveSite({ "/": "<input id=field>", "/copied": () => {}, "/pasted": () => {} });
  const meeting = () => {
    const waiting = [];
    return (_, response) => waiting.push(response) === 2 && waiting.map((it) => it.end());
  };
  Object.assign(site.pages, { "/copied": meeting(), "/pasted": meeting() });
  const [copied, pasted] = [run("await fetch('/copied')"), run("await fetch('/pasted')")];
  const files = {
    "all/copy.md": [run("await navigator.clipboard.writeText('left')"), copied, pasted],
    "all/paste.md": [copied, press("Control+v", css("input")), report("field.value.length"), pasted],
  };
  const runner = startSuite(site, files, ["--test-file=all", "--workers=2"], { RUNNER_KIT_FAST_PATH: "0" });
  expect([(await runner.finish()).code, site.seen]).toEqual([0, ["0"]]);
});
