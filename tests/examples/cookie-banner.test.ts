import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serveShop } from "../../examples/shop/server.mjs";
import { cli, runJson } from "../support/projects.ts";
import { serveSite } from "../support/site.ts";
import { compileStrict } from "../support/typecheck.ts";

const EXAMPLE = join(import.meta.dirname, "../../examples/cookie-banner");
const BANNER = `<section aria-label="Cookies"><button>Accept cookies</button></section>`;

test("the check compiles and passes on the example shop", async () => {
  compileStrict(EXAMPLE);
  const shop = await serveShop();
  onTestFinished(shop.close);
  expect(await runJson(EXAMPLE, ["--url", shop.url])).toMatchObject({
    code: 0,
    results: [{ name: "cookie_banner", status: "pass", details: { cookies: ["consent"] } }],
  });
});

test.each([
  ["no cookie banner", "<h1>Shop</h1>"],
  ["before consent: tracker", `${BANNER}<script>document.cookie = "tracker=1"</script>`],
  ["came back", BANNER],
])("the check fails with '%s'", async (reason, html) => {
  const site = await serveSite({ "/": html });
  expect((await runJson(EXAMPLE, ["--url", site.url])).results).toMatchObject([
    { status: "fail", errorMessage: expect.stringContaining(reason) },
  ]);
});

test("the check asks for its url", async () => {
  expect(await cli(EXAMPLE, ["run"])).toMatchObject({ code: 2, stderr: expect.stringContaining("url") });
});
