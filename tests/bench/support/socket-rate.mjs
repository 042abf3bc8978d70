// A client that costs far less than any server, so that the server's rate is what is measured.
import assert from "node:assert/strict";
import { connect } from "node:net";

/** Posts `body` to the execute route `count` times over kept-alive connections. Gives the passes a second. */
export async function socketRate(port, body, count, connections) {
  const head = `POST /api/runner/execute HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json`;
  const request = `${head}\r\ncontent-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
  let left = count;
  async function client() {
    const socket = connect(port, "127.0.0.1").setEncoding("utf8");
    socket.write(request);
    let answer = "";
    for await (const chunk of socket) {
      answer += chunk;
      if (!/\r\n\r\n.*}/s.test(answer)) continue;
      assert.match(answer, /"status":"pass"/);
      answer = "";
      if (--left < connections) break;
      socket.write(request);
    }
  }
  const start = performance.now();
  await Promise.all(Array.from({ length: connections }, client));
  return count / ((performance.now() - start) / 1000);
}
