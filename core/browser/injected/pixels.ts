// Compares two pictures. It is done here because Chrome has the PNG codec.
import type { Look } from "./generated.js";

/** Out of 255, in any one channel. It grows with the contrast nearby, as the marks of anti-aliasing do. */
const TOLERANCE = { flat: 8, perContrast: 0.2, most: 26 };
const SHIFTS = [0, -0.25, 0.25, -0.5, 0.5, -0.75, 0.75, -1, 1];
const WINDOW = [0, -1, 1, -2, 2].flatMap((down, _, all) => all.map((across) => [across, down] as const));
/** With so many changes the verdict is plain, and the rest are not worth an excuse each. */
const MOST_EXAMINED = 2000;

type Plane = (x: number, y: number) => number;

async function decode(base64: string): Promise<ImageData> {
  const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))]));
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext(
    "2d",
  ) as OffscreenCanvasRenderingContext2D;
  context.drawImage(bitmap, 0, 0);
  return context.getImageData(0, 0, bitmap.width, bitmap.height);
}

/** One channel, slightly blurred, so that it matters little how an edge was spread over its pixels. */
function softened({ data, width, height }: ImageData, channel: number): Plane {
  const at = (x: number, y: number) =>
    Math.min(Math.max(y, 0), height - 1) * width + Math.min(Math.max(x, 0), width - 1);
  const raw: Plane = (x, y) => data[at(x, y) * 4 + channel] ?? 0;
  const row: Plane = (x, y) => raw(x - 1, y) + 2 * raw(x, y) + raw(x + 1, y);
  const shades = new Float32Array(width * height);
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++) shades[y * width + x] = (row(x, y - 1) + 2 * row(x, y) + row(x, y + 1)) / 16;
  return (x, y) => shades[at(x, y)] ?? 0;
}

function between(plane: Plane, x: number, y: number): number {
  const [left, top] = [Math.floor(x), Math.floor(y)];
  const along = (row: number) => plane(left, row) * (left + 1 - x) + plane(left + 1, row) * (x - left);
  return along(top) * (top + 1 - y) + along(top + 1) * (y - top);
}

/** Whether all around a pixel is the same drawing, moved by up to a pixel. Another digit is not, however alike. */
function isRedrawn(one: Plane, other: Plane, x: number, y: number): boolean {
  const contrastIn = (plane: Plane) => {
    const shades = WINDOW.map(([across, down]) => plane(x + across, y + down));
    return Math.max(...shades) - Math.min(...shades);
  };
  const contrast = Math.max(contrastIn(one), contrastIn(other));
  const tolerance = Math.min(TOLERANCE.flat + TOLERANCE.perContrast * contrast, TOLERANCE.most);
  const fits = (right: number, lower: number) =>
    WINDOW.every(([across, down]) => {
      const own = between(one, x + across + right / 2, y + down + lower / 2);
      return Math.abs(own - between(other, x + across - right / 2, y + down - lower / 2)) <= tolerance;
    });
  return (
    Math.abs(one(x, y) - other(x, y)) <= tolerance || SHIFTS.some((right) => SHIFTS.some((lower) => fits(right, lower)))
  );
}

function changedPixels(expected: ImageData, found: ImageData): [number, number][] {
  const channels = [0, 1, 2].map((channel) => [softened(expected, channel), softened(found, channel)] as const);
  const changed: [number, number][] = [];
  const differs = (x: number, y: number) =>
    channels.some(
      ([one, other]) =>
        Math.abs(one(x, y) - other(x, y)) > TOLERANCE.flat &&
        (changed.length > MOST_EXAMINED || !isRedrawn(one, other, x, y)),
    );
  for (let y = 0; y < Math.min(expected.height, found.height); y++)
    for (let x = 0; x < Math.min(expected.width, found.width); x++) if (differs(x, y)) changed.push([x, y]);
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
