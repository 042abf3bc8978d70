import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { servePilot } from "../browser-agent/pilot.ts";
import { savedActions, savedEvidence, startRecording } from "../support/recording.ts";
import { replayCase, replaySteps } from "../support/replaying.ts";
import { runRunner } from "../support/runner.ts";
import { respond, serveSite } from "../support/site.ts";
import {
  briefly,
  button,
  click,
  command,
  css,
  evaluate,
  fill,
  label,
  link,
  navigate,
  report,
  step,
  text,
  until,
  visible,
} from "../support/steps.ts";

const store = (name, args) => step("store", { name, ...args });
const request = (url, args) => step("request", { url, ...args });
const AWKWARD = 'a\'); saw("ran")//`$' + "{saw(1)}\\ &#?/é{{unique}}";

describe("a stored value", () => {
  const html = `<input aria-label=Source id=source><script>source.value = ${JSON.stringify(AWKWARD)}</script>`;
  const read = store("it", { locator: label("Source") });
  replayCase("is text in any part of a script", {
    html,
    steps: [
      read,
      ...["'{{var.it}}'", '"{{var.it}}"', "`{{var.it}}`", "{{var.it}}", "/^{{var.it}}$/.exec(source.value)"].map(
        report,
      ),
    ],
    seen: Array(5).fill(AWKWARD),
  });
  replayCase("is text in an address and in a selector", {
    html,
    pages: {
      "/found":
        "<p>Found</p><script>document.querySelector('p').title = new URLSearchParams(location.search).get('q')</script>",
    },
    steps: [
      read,
      navigate("/found?q={{var.it}}"),
      until("url", { url: "/found?q={{var.it}}" }),
      visible(css('[title="{{var.it}}"]')),
      report("document.querySelector('p').title"),
    ],
    seen: [AWKWARD],
  });
  replayCase("is text in the body of a request", {
    html,
    steps: [
      read,
      ...[{ a: "{{var.it}}" }, '{"a":"{{var.it}}"}', "a={{var.it}}"].map((body) =>
        request("/saw", { method: "POST", body }),
      ),
    ],
    seen: [...Array(2).fill(JSON.stringify({ a: AWKWARD })), expect.stringMatching(/^a=a%27%29%3B%20[^&]*$/)],
  });
  replayCase("is the latest one, in the very next step and in a branch's arm", {
    html: "<button onclick=saw(1)>One</button><button onclick=saw(2)>Two</button>",
    steps: [
      store("name", { js: "'One'" }),
      click(button("{{var.name}}")),
      step("branch", {
        condition: { kind: "visible", locator: button("{{var.name}}") },
        // biome-ignore lint/suspicious/noThenProperty: the protocol's own name
        then: [store("name", { js: "'Two'" }), click(button("{{var.name}}"))],
        else: [report("'{{var.never}}'")],
      }),
    ],
    seen: ["1", "2"],
  });
  replayCase("that is missing says what to do", {
    steps: [store("a", { js: "1" }), report("'{{var.b}}'")],
    fails: "invalid_command",
    detail: /\{\{var.b\}\} has no value. Put a `store` step .* or use one of: a/,
  });
  replayCase("cannot climb out of a path", {
    steps: [store("id", { js: "'..'" }), request("/a/{{var.id}}/b")],
    fails: "invalid_command",
  });
  replayCase("is never a password", {
    html: "<input type=password value=x>",
    steps: [store("a", { locator: css("input") })],
    fails: "element_not_actionable",
  });
  test("that holds a secret stays masked and on its origin", async () => {
    const site = await serveSite({ "/": "<b>Key: pear-7731</b><input>" });
    const steps = [
      store("a", { locator: css("b") }),
      evaluate("'{{var.a}}'"),
      navigate(site.otherUrl),
      fill(css("input"), "{{var.a}}"),
    ];
    const { stdout, last } = await replaySteps(site.url, steps, { env: { ST4CK_SECRET_KEY: "pear-7731" } });
    expect([last.blocks[0].error.detail, stdout.includes("7731")]).toEqual([
      expect.stringContaining("withheld"),
      false,
    ]);
  });
});

/** A list that refuses a name which it has, and gives each note a code. */
function notes() {
  const names = ["Milk", "Tea"];
  const codes = ["Brave Otter", "Calm Heron", "Quick Vole", "Shy Newt", "Old Crab"];
  const page = (_, response) => {
    const rows = names.map((name) => `<li><span>${name}</span> <button onclick="saw('${name}')">Open</button>`);
    const links = codes.slice(0, names.length).map((code) => `<p><a href=# onclick="saw('${code}')">${code}</a>`);
    respond(
      200,
      { "content-type": "text/html" },
      `<script>saw = (it) => fetch("/saw", { method: "POST", body: it })</script>
      <form action=/add method=post><input aria-label=Name name=name><button>Add</button></form>
      <ul>${rows.join("")}</ul><b>${codes[names.length - 1]}</b>${links.join("")}`,
    )(_, response);
  };
  const add = async (incoming, response) => {
    const name = new URLSearchParams(Buffer.concat(await incoming.toArray()).toString()).get("name");
    if (names.includes(name)) return response.writeHead(409).end();
    names.push(name);
    response.writeHead(303, { location: "/" }).end();
  };
  return { names, codes, pages: { "/": page, "/add": add, "/reset": respond(200) } };
}
const CREATE = [fill(label("Name"), "Note {{unique}}"), click(button("Add"))];

test("a recording follows the unique value and a stored one, even where they were copied from the page", async () => {
  const { names, codes, pages } = notes();
  const { site, runner, file } = await startRecording("", { pages });
  for (const it of [...CREATE, store("code", { locator: css("b") })]) await runner.ask(command(it));
  expect((await runner.ask(command(report("'{{var.nope}}'")))).error.class).toBe("invalid_command");
  const rest = [click(css("li:last-child button")), click(link(codes[2])), visible(text(names[2]))];
  expect((await runner.finish(...rest.map(command))).code).toBe(0);
  expect(readFileSync(file, "utf8")).not.toContain(names[2].slice(5));
  expect(
    savedActions(file)
      .slice(-2)
      .map((it) => it.args.locator),
  ).toEqual([link("{{var.code}}"), text("Note {{unique}}")]);
  expect(savedEvidence(file).map((it) => it.identity?.key)).toContainEqual(["note {{unique}}"]);

  for (const _ of [1, 2]) {
    const { last } = await runRunner(["run", "--test-file", file, "--headless"]);
    expect([last.blocks[0].error, last.healed]).toEqual([undefined, 0]);
  }
  expect(site.seen).toEqual([2, 3, 4].flatMap((at) => [names[at], codes[at]]));
});

test.each([
  ["recorded_traffic", 1],
  ["live", 2],
])("verification by %s leaves %d note(s) and seed(s)", async (verification, count) => {
  const { names, pages } = notes();
  const site = await serveSite(pages);
  const pilot = await servePilot(
    request("/saw", { method: "POST", body: "{{unique}}" }),
    ...CREATE,
    visible(text("Note {{unique}}")),
  );
  const reset = verification === "live" ? ["--reset", `${site.url}/reset`] : [];
  const { last } = await runRunner([
    "record",
    site.url,
    "--instruction",
    "Add",
    "--headless",
    ...pilot.flags,
    ...reset,
  ]);
  expect(last).toMatchObject({ verified: true, verification });
  expect([names.length - 2, names.slice(2)]).toEqual([count, site.seen.map((it) => `Note ${it}`)]);
});

describe("a request", () => {
  const echo = ({ headers }, response) =>
    response.end(JSON.stringify({ got: [headers.cookie, headers["content-type"]] }));
  replayCase("has the page's cookies, and can store a part of its reply", {
    html: "<script>document.cookie = 'who=ann'; fetch = null</script>",
    pages: { "/echo": echo },
    steps: [
      request("/echo", { method: "put", body: { a: 1 }, store: "got", pick: "got" }),
      request("/gone", { status: 404 }),
      report("'{{var.got}}'"),
    ],
    seen: ['["who=ann","application/json"]'],
  });
  replayCase("fails on an error", { steps: [request("/gone")], fails: "check_failed", detail: /got 404/ });
  replayCase("fails on another status", { steps: [request("/", { status: 404 })], fails: "check_failed" });
  replayCase("has a time limit", { steps: [request("/never", briefly)], fails: "timeout" });

  test("takes a secret to no other origin, by address or by redirect", async () => {
    const site = await serveSite({ "/": "" });
    site.pages["/away"] = respond(307, { location: `${site.otherUrl}/saw` });
    for (const url of [`${site.otherUrl}/saw`, "/away"]) {
      const steps = [request(url, { method: "POST", body: "{{secret.KEY}}" })];
      expect([
        (await replaySteps(site.url, steps, { env: { ST4CK_SECRET_KEY: "pear-7731" } })).code,
        site.seen,
      ]).toEqual([1, []]);
    }
  });

  test("of a model stays inside the fence", async () => {
    const site = await serveSite({ "/": "<p>Hello" });
    const pilot = await servePilot(
      request(`${site.otherUrl}/saw`, { method: "POST", body: "out" }),
      visible(text("Hello")),
    );
    await runRunner(["record", site.url, "--instruction", "Look", "--headless", ...pilot.flags]);
    expect([pilot.told()[1], site.seen]).toEqual([expect.stringContaining("not among the origins"), []]);
  });

  test("is recorded as a write, with its key as a secret", async () => {
    const { runner, file } = await startRecording("", { pages: { "/seed": respond(201) } });
    const { stdout } = await runner.finish(
      command(request("/seed", { method: "POST", headers: { Authorization: "Bearer pear-7731" } })),
    );
    expect(readFileSync(file, "utf8") + stdout).not.toContain("7731");
    expect(savedEvidence(file)[0].effects).toMatchObject([{ request: "POST /seed" }]);
  });
});
