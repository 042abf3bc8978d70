// Carries out the protocol's commands with Playwright, whose behaviour is the reference.
import { onTestFinished } from "vitest";

const FINDERS = {
  role: (root, value, options) => root.getByRole(value, options),
  label: (root, value, options) => root.getByLabel(value, options),
  placeholder: (root, value, options) => root.getByPlaceholder(value, options),
  text: (root, value, options) => root.getByText(value, options),
  testid: (root, value) => root.getByTestId(value),
  css: (root, value) => root.locator(`css=${value}`),
};

export async function openInPlaywright(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  onTestFinished(() => page.close());
  await page.goto(url);

  const find = ({ locator, scope }) =>
    [scope ?? [], locator]
      .flat()
      .map((step) => (typeof step === "string" ? { by: "role", value: step } : step))
      .reduce((root, { by, value, options }) => FINDERS[by](root, value, options), page);

  const operations = {
    click: (command) => find(command).click(),
    fill: (command) => find(command).fill(command.value),
    select: (command) => find(command).selectOption(command.value),
    check_box: (command) => find(command).setChecked(command.checked),
    press: (command) => (command.locator ? find(command) : page.keyboard).press(command.key),
    wait_until: (command) =>
      command.js ? page.waitForFunction(command.js) : find(command).waitFor({ state: command.kind }),
    evaluate: (command) => page.evaluate(command.js),
    snapshot: (command) => (command.locator ? find(command) : page.locator("body")).ariaSnapshot(),
  };

  return {
    perform: (command) => operations[command.op](command),
    /** The names that NUMBER_ELEMENTS gave to the matches, in order. */
    matches: (query) => find(query).evaluateAll((elements) => elements.map((element) => element.dataset.node)),
  };
}
