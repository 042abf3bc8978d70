// Compares two pictures. It is done here because Chrome has the PNG codec.
import type { Look } from "./generated.js";

/** Out of 255, in any one channel. */
const SHADE_TOLERANCE = 16;
const INK_TOLERANCE = 12;

async function decode(base64: string): Promise<ImageData> {
  const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))]));
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext(
    "2d",
  ) as OffscreenCanvasRenderingContext2D;
  context.drawImage(bitmap, 0, 0);
  return context.getImageData(0, 0, bitmap.width, bitmap.height);
}

function shade({ data, width, height }: ImageData, x: number, y: number, channel: number): number {
  const [column, row] = [Math.min(Math.max(x, 0), width - 1), Math.min(Math.max(y, 0), height - 1)];
  return data[(row * width + column) * 4 + channel] ?? 0;
}

function around(image: ImageData, x: number, y: number, channel: number): number[] {
  return [-1, 0, 1].flatMap((down) => [-1, 0, 1].map((across) => shade(image, x + across, y + down, channel)));
}

/** Anti-aliasing blends a pixel with its neighbours, or spreads the same ink over them. Anything else is a change. */
function differs(one: ImageData, other: ImageData, x: number, y: number, channel: number): boolean {
  const [own, theirs] = [shade(one, x, y, channel), shade(other, x, y, channel)];
  if (Math.abs(own - theirs) <= SHADE_TOLERANCE) return false;
  const [here, there] = [around(one, x, y, channel), around(other, x, y, channel)];
  const isBlend = (value: number, among: number[]) =>
    value >= Math.min(...among) - SHADE_TOLERANCE && value <= Math.max(...among) + SHADE_TOLERANCE;
  const ink = (shades: number[]) => shades.reduce((sum, it) => sum + it) / shades.length;
  return !(isBlend(own, there) && isBlend(theirs, here)) && Math.abs(ink(here) - ink(there)) > INK_TOLERANCE;
}

function changedPixels(one: ImageData, other: ImageData): [number, number][] {
  const changed: [number, number][] = [];
  for (let y = 0; y < Math.min(one.height, other.height); y++)
    for (let x = 0; x < Math.min(one.width, other.width); x++)
      if (differs(one, other, x, y, 0) || differs(one, other, x, y, 1) || differs(one, other, x, y, 2))
        changed.push([x, y]);
  return changed;
}

/** Side by side: what was expected, what was found, and the changes in red. */
async function illustrate(expected: ImageData, found: ImageData, changed: [number, number][]): Promise<string> {
  const [width, height] = [Math.max(expected.width, found.width) + 8, Math.max(expected.height, found.height)];
  const canvas = new OffscreenCanvas(3 * width, height);
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  for (const [at, image] of [expected, found, found].entries()) context.putImageData(image, at * width, 0);
  context.fillStyle = "#fffc";
  context.fillRect(2 * width, 0, width, height);
  context.fillStyle = "red";
  for (const [x, y] of changed) context.fillRect(2 * width + x, y, 1, 1);
  const bytes = new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export async function comparePictures(expectedPng: string, foundPng: string, illustrates: boolean): Promise<Look> {
  const [expected, found] = await Promise.all([decode(expectedPng).catch(() => undefined), decode(foundPng)]);
  if (!expected) return { outcome: "invalid", reason: "the saved picture is not a PNG; delete it to take it again" };
  const changed = changedPixels(expected, found);
  return {
    outcome: "compared",
    expected_size: [expected.width, expected.height],
    found_size: [found.width, found.height],
    changed_count: changed.length,
    illustration: illustrates ? await illustrate(expected, found, changed) : "",
  };
}
