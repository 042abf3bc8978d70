import { expect, test } from "vitest";
import { startRecording } from "../support/recording.ts";
import { button, click, command, css } from "../support/steps.ts";

async function snapshot(runner, args = {}) {
  const result = await runner.ask({ op: "snapshot", ...args });
  expect(result.error).toBeUndefined();
  return result.evidence.result.trimEnd();
}

test("snapshot gives the accessibility tree as YAML, whole or from a locator", async () => {
  const { runner } = await startRecording(`<h1>Notes</h1><p hidden>Unseen</p>
    <form aria-label=New><input aria-label=Title value=Milk><input type=checkbox aria-label=Done checked>
    <button disabled>Save</button></form>`);
  const form = [
    '- form "New":',
    '  - textbox "Title": Milk',
    '  - checkbox "Done" [checked]',
    '  - button "Save" [disabled]',
  ];

  expect(await snapshot(runner)).toBe(['- heading "Notes" [level=1]', ...form].join("\n"));
  expect(await snapshot(runner, { locator: css("form") })).toBe(form.join("\n"));
});

test("snapshot nests each frame under its iframe line", async () => {
  const pages = { "/outer": "<button>Middle</button><iframe src=/inner></iframe>", "/inner": "<button>Deep</button>" };
  const { runner } = await startRecording(`<iframe src="OTHER/outer"></iframe><button>After</button>`, { pages });
  const lines = ["- iframe:", '  - button "Middle"', "  - iframe:", '    - button "Deep"', '- button "After"'];
  expect(await snapshot(runner)).toBe(lines.join("\n"));
});

test("snapshot masks passwords, in frames and shadow roots too", async () => {
  const password = (name) => `<input type=password aria-label=${name} value=open-sesame>`;
  const { runner } = await startRecording(
    `${password("Plain")}<div><template shadowrootmode=open>${password("Shadowed")}</template></div>
    <iframe src="OTHER/inner"></iframe>`,
    { pages: { "/inner": password("Framed") } },
  );
  const tree = await snapshot(runner);
  expect(tree).toMatch(/Plain.*Shadowed.*Framed/s);
  expect(tree).not.toContain("open-sesame");
});

test("url gives the current address", async () => {
  const { site, runner } = await startRecording(
    `<button onclick="history.pushState(null, '', '/notes?page=2#top')">Go</button>`,
  );
  expect((await runner.ask({ op: "url" })).evidence.result).toBe(`${site.url}/`);
  await runner.ask(command(click(button("Go"))));
  expect((await runner.ask({ op: "url" })).evidence.result).toBe(`${site.url}/notes?page=2#top`);
});
