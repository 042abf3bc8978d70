// Starts an app and stands in front of it, breaking the requests that the fault named by APP_FAULT describes.
// Usage: fault-proxy.mjs APP_JSON PUBLIC_PORT APP_PORT COMMAND...
//
// A fault has `request`, a pattern for "METHOD /path?query", and one of:
//   `status`, with `body` and `headers` if wanted: the answer, given without asking the app
//   `forwardTo`: what replaces the matched text, which sends the app another request
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer, request as send } from "node:http";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const HOST = "127.0.0.1";
const [appJson, publicPort, appPort, command, ...args] = process.argv.slice(2);
const fault = JSON.parse(readFileSync(appJson, "utf8")).faults?.[process.env.APP_FAULT];
if (!fault) throw new Error(`${appJson} has no fault named ${process.env.APP_FAULT}`);
const pattern = new RegExp(fault.request);

function answer(response) {
  const { status, headers, body = status >= 500 ? "<h1>Internal Server Error</h1>" : "" } = fault;
  const isText = typeof body === "string";
  response.writeHead(status, { "content-type": isText ? "text/html" : "application/json", ...headers });
  response.end(isText ? body : JSON.stringify(body));
}

function relay(request, response) {
  const line = `${request.method} ${request.url}`;
  if (fault.status && pattern.test(line)) return request.resume().on("end", () => answer(response));
  const [method, path] = (fault.forwardTo ? line.replace(pattern, fault.forwardTo) : line).split(" ");
  const onward = send({ host: HOST, port: appPort, method, path, headers: request.headers, agent: false }, (reply) => {
    reply.pipe(response.writeHead(reply.statusCode, reply.headers));
  });
  request.pipe(onward).on("error", () => response.destroy());
}

function relayWebSocket(request, socket, head) {
  const onward = connect(appPort, HOST);
  const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
  onward.write(`${request.method} ${request.url} HTTP/1.1\r\n${headers.join("")}\r\n`);
  onward.write(head);
  socket.on("error", () => onward.destroy()).pipe(onward);
  onward.on("error", () => socket.destroy()).pipe(socket);
}

const app = spawn(command, args, { stdio: "inherit" }).on("exit", (status) => process.exit(status ?? 1));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => app.kill(signal));

// Callers take an open port to mean that the app is ready.
while (!(await fetch(`http://${HOST}:${appPort}/`, { redirect: "manual" }).catch(() => false))) await sleep(100);
createServer(relay).on("upgrade", relayWebSocket).listen(publicPort, HOST);
