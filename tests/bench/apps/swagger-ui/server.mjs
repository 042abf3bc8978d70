// Swagger UI and a small library API. APP_FAULT=auth|create|list|delete makes one route wrong.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";

const [dist, port] = process.argv.slice(2);
const { APP_FAULT: fault, ST4CK_SECRET_PASSWORD: key } = process.env;

const PAGE = `<!doctype html><meta charset="utf-8"><title>Library API</title><link rel="stylesheet" href="swagger-ui.css">
<div id="ui"></div><script src="swagger-ui-bundle.js"></script>
<script>SwaggerUIBundle({ url: "/openapi.json", dom_id: "#ui", validatorUrl: null })</script>`;
const FILES = {
  "/": ["text/html", PAGE],
  "/openapi.json": ["application/json", readFileSync(join(import.meta.dirname, "openapi.json"))],
  "/swagger-ui.css": ["text/css", readFileSync(join(dist, "swagger-ui.css"))],
  "/swagger-ui-bundle.js": ["text/javascript", readFileSync(join(dist, "swagger-ui-bundle.js"))],
};

let books = [
  { id: 1, title: "Dune", genre: "scifi" },
  { id: 2, title: "Emma", genre: "classic" },
];

async function addBook(request) {
  if (fault === "create") return [500, { error: "database is down" }];
  const book = await json(request).catch(() => undefined);
  if (!book) return [400, { error: "bad JSON" }];
  books.push({ id: books.length + 1, ...book });
  return [201, books.at(-1)];
}

function deleteBook(id) {
  if (fault !== "delete") books = books.filter((book) => book.id !== id);
  return [204];
}

function getBook(id) {
  const found = books.find((book) => book.id === id);
  return found ? [200, found] : [404, { error: "book is gone" }];
}

const listBooks = (genre) => [200, books.filter((book) => !genre || fault === "list" || book.genre === genre)];

/** Gives a status and a body. */
function callApi(request, url) {
  const route = /^\/api\/books(?:\/(\d+))?$/.exec(url.pathname);
  if (!route) return [404, { error: "not found" }];
  if (request.method === "GET") return route[1] ? getBook(Number(route[1])) : listBooks(url.searchParams.get("genre"));
  if (request.headers["x-key"] !== key || fault === "auth") return [401, { error: "bad key" }];
  return request.method === "DELETE" ? deleteBook(Number(route[1])) : addBook(request);
}

createServer(async (request, response) => {
  const url = new URL(request.url, "http://127.0.0.1");
  const [type, content] = FILES[url.pathname] ?? [];
  if (type) return response.writeHead(200, { "content-type": type }).end(content);
  const [status, body] = await callApi(request, url);
  response.writeHead(status, body && { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(Number(port), "127.0.0.1");
