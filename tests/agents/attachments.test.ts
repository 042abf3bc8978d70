import { ValidationError } from "@agent-runner/core";
import { expect, test } from "vitest";
import { answer, wired } from "../support/model-server.ts";
import { rejection, scripted } from "../support/scripted-model.ts";

const image = { mediaType: "image/png", data: "AQID" };
const pdf = { mediaType: "application/pdf", data: "JVBERg==", name: "bill.pdf" };
const attachments = [{ ...image, data: Uint8Array.of(0, 1, 2, 3).subarray(1) }, pdf];

test("attachments travel as base64 beside the text, and stay in the session", async () => {
  const { runner, requests } = scripted(["ok"]);
  await runner.invoke("a", "look", { attachments, sessionId: "s" });
  await runner.invoke("a", "again", { sessionId: "s" });
  const sent = { role: "user", content: "look", attachments: [image, pdf] };
  expect(requests.map(({ messages }) => messages[1])).toEqual([sent, sent]);
  expect(requests[1].messages.at(-1)).toEqual({ role: "user", content: "again" });
  expect((await runner.sessions.getMessages("s"))[0]).toMatchObject(sent);
});

const source = ({ mediaType, data }) => ({ type: "base64", media_type: mediaType, data });
const text = { type: "text", text: "look" };
test.each([
  [
    "openai",
    (body) => body.messages[1].content,
    [
      text,
      { type: "image_url", image_url: { url: "data:image/png;base64,AQID" } },
      { type: "file", file: { filename: "bill.pdf", file_data: "data:application/pdf;base64,JVBERg==" } },
    ],
  ],
  [
    "anthropic",
    (body) => body.messages[0].content,
    [{ type: "image", source: source(image) }, { type: "document", source: source(pdf) }, text],
  ],
  [
    "google",
    (body) => body.contents[0].parts,
    [...[image, pdf].map(({ mediaType, data }) => ({ inlineData: { mimeType: mediaType, data } })), { text: "look" }],
  ],
])("%s gets attachments in its own form", async (provider, partsOf, parts) => {
  const { runner, requests } = await wired(provider, [answer(provider, "ok")]);
  await runner.invoke("a", "look", { attachments });
  expect(partsOf(requests[0].body)).toEqual(parts);
});

test.each([
  [[{ ...image, mediaType: "text/html" }]],
  [[{ ...image, data: "./photo.png" }]],
  [[{ ...image, data: "" }]],
  [[{ mediaType: "image/png" }]],
  [[null]],
  [image],
])("the attachments %j are refused", async (attachments) => {
  const { runner, requests } = scripted(["ok"]);
  const error = await rejection(runner.invoke("a", "look", { attachments }));
  expect(error).toBeInstanceOf(ValidationError);
  expect(error.message).toContain("attachments");
  expect(requests).toEqual([]);
});
