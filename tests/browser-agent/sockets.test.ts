// A flow that uses a WebSocket is verified against its recorded messages.
import { expect, test } from "vitest";
import { serveSocket } from "../support/sockets.ts";
import { button, click, text, visible } from "../support/steps.ts";
import { connect, FINISH, start } from "./mcp-client.ts";

const page = (url, onClick, onMessage) => `<button id=go disabled onclick="${onClick}">Go</button><p id=out></p>
  <script>
    const [socket, token] = [new WebSocket("${url}"), crypto.randomUUID()];
    socket.onopen = () => go.disabled = false;
    socket.addEventListener("message", async ({ data }) => { ${onMessage} });
  </script>`;

async function recordGo(pages) {
  const mcp = await connect();
  Object.assign(mcp.site.pages, pages);
  for (const call of [start(mcp.site.url), click(button("Go")), visible(text("Done"))]) await mcp.passes(call);
  return mcp;
}

test("a message gets its recorded reply, under the id that it has now, and the app hears nothing", async () => {
  const heard = [];
  const server = await serveSocket((id) => heard.push(id) && server.push(`${id} Done`));
  const html = page(server.url, "socket.send(token)", "if (data.startsWith(token)) out.textContent = data.slice(37)");
  const { passes } = await recordGo({ "/": html });
  expect(JSON.parse(await passes(FINISH))).toMatchObject({ verified: true, verification: "recorded_traffic" });
  expect([heard.length, server.sockets.length]).toEqual([1, 1]);
});

test("what a write made the server push is held back until that write", async () => {
  const server = await serveSocket();
  const save = (_, response) => {
    server.push(Buffer.from("Done"));
    setTimeout(() => response.end(), 100);
  };
  const html = page(server.url, "fetch('/save', { method: 'POST' })", "out.textContent = await data.text()");
  const { passes } = await recordGo({ "/": html, "/save": save });
  expect(JSON.parse(await passes(FINISH)).verified).toBe(true);
});

test("a message with other content gets no reply", async () => {
  const server = await serveSocket(() => server.push("Done"));
  const sending = "socket.send([...token].map((it) => it.charCodeAt(0) % 9).join(' '))";
  const { fails } = await recordGo({ "/": page(server.url, sending, "out.textContent = data") });
  expect(JSON.parse(await fails(FINISH))).toMatchObject({ verified: false, verification: "none" });
});
