// A scripted model on loopback, and a small shop for it to drive.
import { answer, serveModel } from "../support/model-server.ts";
import { button, click, fill, label, text, visible } from "../support/steps.ts";

export const SECRET = "plum-Tiger-4417";
export const SHOP = `<label>Name <input id=who></label><p id=out></p>
<button onclick="saw('order ' + who.value); out.textContent = 'Thanks, ' + who.value">Buy</button>`;
export const BUY = [fill(label("Name"), "Ada"), click(button("Buy"))];
export const THANKED = visible(text("Thanks, Ada"));

/** Each request takes the next turn: a step becomes a tool call, and a string is said. After the last it says "Done". */
export async function servePilot(...turns) {
  const reply = (turn, at) =>
    typeof turn === "string" ? turn : { calls: [{ id: `c${at}`, name: turn.primitive, args: turn.args }] };
  const { baseURL, requests } = await serveModel(
    ...[...turns, "Done"].map((turn, at) => answer("local", reply(turn, at))),
  );
  return {
    baseURL,
    requests,
    flags: ["--agent", "local/x", "--agent-url", baseURL],
    /** The newest message of each request: the task, then the outcome of each turn. */
    told: () => requests.map(({ body }) => body.messages.at(-1).content),
  };
}
