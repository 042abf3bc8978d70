// Lets a tool of one package show a picture to a model that another package runs.

/** Registered, since each package may have its own copy of this module. */
const MARK: symbol = Symbol.for("runner-kit.tool-content");

export type ContentItem = { type: "text"; text: string } | { type: "image"; mimeType: string; data: string };

export function asToolContent(items: ContentItem[]): ContentItem[] {
  return Object.defineProperty(items, MARK, { value: true });
}

export function isToolContent(output: unknown): output is ContentItem[] {
  return Array.isArray(output) && MARK in output;
}
