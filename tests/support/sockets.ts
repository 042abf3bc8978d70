// A loopback WebSocket server for short messages.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

const HANDSHAKE_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
const [FINAL, TEXT, BINARY] = [0x80, 1, 2];

function frameOf(message) {
  const payload = Buffer.from(message);
  return Buffer.concat([Buffer.of(FINAL | (typeof message === "string" ? TEXT : BINARY), payload.length), payload]);
}

/** Calls `onText` with each text that a page sends. `push` sends a text or a buffer to every page. */
export async function serveSocket(onText = (_text) => {}) {
  const sockets = [];
  const server = createServer().on("upgrade", ({ headers }, socket) => {
    const accept = createHash("sha1").update(`${headers["sec-websocket-key"]}${HANDSHAKE_SUFFIX}`).digest("base64");
    const lines = ["HTTP/1.1 101 Switching", "Upgrade: websocket", "Connection: Upgrade"];
    socket.write(`${lines.join("\r\n")}\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`);
    sockets.push(socket.on("error", () => {}));
    socket.on("data", (frame) => {
      const [mask, masked] = [frame.subarray(2, 6), frame.subarray(6)];
      if (frame[0] === (FINAL | TEXT)) onText(masked.map((byte, at) => byte ^ mask[at % 4]).toString());
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const push = (message) => {
    for (const socket of sockets) socket.write(frameOf(message));
  };
  return { url: `ws://127.0.0.1:${server.address().port}/`, sockets, push };
}
