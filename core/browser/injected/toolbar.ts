// The toolbar of a recording by hand. It is the only content of a window in a browser context of its own.
import type { ToolbarCommand, ToolbarView } from "./generated.js";

const STYLE = `
  :root { color-scheme: light dark; font: 14px/1.45 system-ui, sans-serif }
  body { margin: 0; height: 100vh; display: flex; flex-direction: column }
  nav { display: flex; gap: 8px; padding: 12px; border-bottom: 1px solid #8884 }
  button { font: inherit; color: inherit; padding: 7px 10px; border: 1px solid #8888; border-radius: 6px; background: none }
  button:enabled:hover { background: #8882; cursor: pointer }
  button:disabled { opacity: 0.45 }
  nav button { flex: 1 }
  nav button:last-child, nav button[aria-pressed=true] { background: #1d5fd1 !important; color: white }
  kbd { font-size: 11px; opacity: 0.7; margin-left: 6px }
  p { margin: 0; padding: 10px 12px; background: #8882 }
  section button { display: block; width: calc(100% - 24px); margin: 8px 12px 0; text-align: left }
  ol { flex: 1; overflow: auto; margin: 0; padding: 8px 12px 8px 40px }
  li { padding: 4px 0; border-bottom: 1px solid #8882 }
  p, li, button { overflow-wrap: anywhere }`;

const commands: ToolbarCommand[] = [];
let wake = (): void => {};

function make<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, ...content: (string | Node)[]) {
  const element = document.createElement(tag);
  element.append(...content);
  return element;
}

function button(caption: string, key: string, command: ToolbarCommand): HTMLButtonElement {
  const element = make("button", caption, make("kbd", key));
  element.ariaKeyShortcuts = key;
  element.addEventListener("click", () => {
    commands.push(command);
    wake();
  });
  return element;
}

function show({ steps, suggestions, message, is_picking, is_busy }: ToolbarView): void {
  const undo = button("Undo", "U", { command: "undo" });
  const pick = button("Assert", "A", { command: "pick" });
  const rest = [button("Suggest", "S", { command: "suggest" }), button("Finish", "F", { command: "finish" })];
  const offers = suggestions.map((text, index) => button(text, `${index + 1}`, { command: "accept", index }));
  const [status, list] = [make("p", message), make("ol", ...steps.map((step) => make("li", step)))];
  for (const it of [undo, pick, ...rest, ...offers]) it.disabled = is_busy;
  undo.disabled ||= !steps.length;
  pick.ariaPressed = String(is_picking);
  status.role = "status";
  // The window may lie behind the page's.
  document.title = `Recording: ${message}`;
  document.body.replaceChildren(make("nav", undo, pick, ...rest), status, make("section", ...offers), list);
  list.scrollTop = list.scrollHeight;
}

async function next(): Promise<string> {
  if (!commands.length) await new Promise<void>((done) => (wake = done));
  return JSON.stringify(commands.shift());
}

document.head.replaceChildren(make("style", STYLE));
addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
  if (ctrlKey || metaKey || altKey) return;
  [...document.querySelectorAll("button")].find((it) => it.ariaKeyShortcuts === key.toUpperCase())?.click();
});
Object.assign(globalThis, { recording: { show, next } });
