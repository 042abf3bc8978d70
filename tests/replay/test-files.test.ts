import { describe, expect, test } from "vitest";
import { field, go } from "../support/markup.ts";
import { verdict } from "../support/recording.ts";
import { replaySteps, startReplay } from "../support/replaying.ts";
import { runRunner } from "../support/runner.ts";
import { closedAddress, serveSite } from "../support/site.ts";
import { block, briefly, button, click, evaluate, fill, label, navigate, testFile, until } from "../support/steps.ts";

const MIB = 1024 * 1024;
const goodFile = (url) => testFile(url, [block([click(button("Go"))])]);

describe("a file replays with", () => {
  test.each([
    [
      "CRLF, a BOM and notes",
      (file) =>
        `\ufeff${file.replace("## Blocks", "Notes:\n\n```sh\nnpm test\n```\n\n## Blocks")}`.replaceAll("\n", "\r\n"),
    ],
    [
      "other json fences before and after",
      (file) => `${file.replace("## Blocks", "```json\n{\n```\n\n## Blocks")}\n\`\`\`json\n{\n\`\`\`\n`,
    ],
    [
      "quoted values and unknown keys",
      (file) =>
        file
          .replace(/base_url: (.*)/, "owner: shop: team\nbase_url: '$1'")
          .replace('"block": 0', '"block": 1, "colour": "```"'),
    ],
    ["exactly 16 MiB", (file) => file.padEnd(16 * MIB)],
  ])("%s", async (_trait, change) => {
    const site = await serveSite({ "/": go() });
    const { last } = await startReplay(change(goodFile(site.url))).finish();
    expect(last).toMatchObject({ status: "passed", name: "example" });
    expect(site.seen).toEqual(["go"]);
  });
});

describe("a file is refused before Chrome starts", () => {
  // Starting this browser would be a browser_error instead.
  const env = { CHROME_PATH: "/nonexistent/chrome" };

  async function refusal(markdown) {
    const { code, messages } = await startReplay(markdown, { env }).finish();
    expect([code, messages]).toMatchObject([1, [{ type: "runner_error", error: { class: "invalid_test_file" } }]]);
    return messages[0].error.detail;
  }

  test.each([
    ["broken JSON", `{"primitive":"click" "args":{}}`],
    ["a missing argument", `{"primitive":"fill","args":{"locator":{"by":"css","value":"a"}}}`],
    ["an unknown locator kind", `{"primitive":"click","args":{"locator":{"by":"xpath","value":"a"}}}`],
    ["a misspelt argument", `{"primitive":"click","args":{"locator":{"by":"css","value":"a"},"scop":"dialog"}}`],
    ["a wait with nothing to wait for", `{"primitive":"wait_until","args":{"kind":"visible"}}`],
    [
      "JSON nested deeper than 128",
      `{"primitive":"evaluate","args":{"js":"1"},"note":${"[".repeat(200)}${"]".repeat(200)}}`,
    ],
  ])("for %s, with its line", async (_fault, action) => {
    const fine = JSON.stringify(evaluate("1"));
    const markdown = testFile(await closedAddress(), `[{"actions":[\n${fine},\n${action},\n${fine}\n]}]`);
    const line = markdown.split("\n").indexOf(`${action},`) + 1;
    expect(await refusal(markdown)).toMatch(new RegExp(`(line |:)${line}\\b`));
  });

  test.each([
    ["no content", () => "", /\S/],
    ["no base_url", (file) => file.replace(/base_url.*\n/, ""), /base_url/],
    ["a base_url that is no address", (file) => file.replace(/base_url.*/, "base_url: not an address"), /base_url/],
    ["no Blocks heading", (file) => file.replace("## Blocks", "## Steps"), /Blocks/],
    ["no json fence", (file) => file.replace("```json", "```yaml"), /json/i],
    ["blocks that are no array", (file) => file.replace(/```json.*/s, "```json\n{}\n```\n"), /line |:\d/],
    ["an unknown block_mode", (file) => file.replace('"block": 0', '"block_mode": "psychic"'), /psychic|block_mode/],
    ["a misspelt key of a block", (file) => file.replace('"block": 0', '"alway": true'), /did you mean `always`/],
    ["more than 16 MiB", (file) => file.padEnd(16 * MIB + 1), /16 MiB/],
  ])("for %s", async (_fault, change, detail) => {
    expect(await refusal(change(goodFile(await closedAddress())))).toMatch(detail);
  });

  test("when it does not exist", async () => {
    const { code, last } = await runRunner(["run", "--test-file", "absent.md"], { env });
    expect([code, last.error]).toEqual([
      1,
      { class: "invalid_test_file", detail: expect.stringContaining("absent.md") },
    ]);
  });
});

describe("addresses", () => {
  test("{{base_url}} has no trailing slash, and other braces are left alone", async () => {
    const site = await serveSite({ "/": "", "/form": field("Note") });
    await replaySteps(`${site.url}/`, [
      navigate("{{base_url}}/form"),
      fill(label("Note"), "{{base_url}} {{other}} {x} {{"),
    ]);
    expect(site.seen).toEqual([`Note=${site.url} {{other}} {x} {{`]);
  });

  test("--base-url moves every address of the recorded origin, and no other", async () => {
    const pages = { "/app": "", "/next": "", "/app/more": "" };
    const [production, staging, partner] = await Promise.all([1, 2, 3].map(() => serveSite(pages)));
    const steps = [
      navigate(`${production.url}/next`),
      until("url", { url: { equals: `${production.url}/next` }, ...briefly }),
      until("url", { url: `${production.url}/*`, ...briefly }),
      navigate("{{base_url}}/more"),
      navigate(`${partner.url}/next`),
    ];

    const { last } = await replaySteps(`${production.url}/app`, steps, { args: ["--base-url", staging.url] });

    const visited = (site) => site.requests.filter((path) => path in pages);
    expect(last.blocks[0].actions.map(verdict)).toEqual(steps.map(() => "passed"));
    expect([production, staging, partner].map(visited)).toEqual([[], ["/app", "/next", "/app/more"], ["/next"]]);
  });
});
