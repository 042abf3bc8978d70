// Builders for locators, saved actions and test files.

const locatorKind = (by) => (value, options) => ({ by, value, options });
export const testid = locatorKind("testid");
export const label = locatorKind("label");
export const placeholder = locatorKind("placeholder");
export const text = locatorKind("text");
export const css = locatorKind("css");
export const role = (value, name, exact) => ({ by: "role", value, options: { name, exact } });
export const button = (name, exact) => role("button", name, exact);
export const link = (name, exact) => role("link", name, exact);

export const step = (primitive, args = {}) => ({ primitive, args });
export const click = (locator, more) => step("click", { locator, ...more });
export const hover = (locator, more) => step("hover", { locator, ...more });
export const fill = (locator, value, more) => step("fill", { locator, value, ...more });
export const select = (locator, value, more) => step("select", { locator, value, ...more });
export const press = (key, locator, more) => step("press", { key, locator, ...more });
export const tick = (locator, checked, more) => step("check_box", { locator, checked, ...more });
export const upload = (locator, files, more) => step("upload", { locator, files, ...more });
export const navigate = (url, more) => step("navigate", { url, ...more });
export const evaluate = (js, more) => step("evaluate", { js, ...more });
export const until = (kind, more) => step("wait_until", { kind, ...more });
export const visible = (locator, more) => until("visible", { locator, ...more });
/** Adds the value of an expression to `site.seen`. */
export const report = (js) => evaluate(`saw(${js})`);

/** For a test that is about all but its steps. */
export const IDLE = [evaluate("1")];

/** For a step that is meant to run out of time. */
export const briefly = { timeout_ms: 700 };

/** The live command for a saved action. */
export const command = ({ primitive, args }) => ({ op: primitive, ...args });

export const block = (actions, more) => ({
  block: 0,
  block_type: "frontend",
  run_type: "serial",
  browser_window: 1,
  actions,
  ...more,
});

/** The markdown of a test. `blocks` may be ready-made text, for files that are wrong on purpose. */
export function testFile(baseUrl, blocks) {
  return [
    "---",
    "name: example",
    `base_url: ${baseUrl}`,
    "created_at: 2026-05-04T09:30:00.000Z",
    "record_source: agentic_pause",
    "---",
    "",
    "# example",
    "",
    "## Blocks",
    "",
    "```json",
    typeof blocks === "string" ? blocks : JSON.stringify(blocks, null, 2),
    "```",
    "",
  ].join("\n");
}
