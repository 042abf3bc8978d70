import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { CACHE } from "../apps/support/environment.mjs";

export const FOLDER = join(CACHE, "mutations");
// A page's copies are nearly alike, and Brotli's window spans them even at a quick setting.
const QUICK = { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } };

/** The JSON value that `make` gives, made once. */
export async function cached(name, make) {
  const file = join(FOLDER, `${name}.json.br`);
  if (existsSync(file)) return JSON.parse(brotliDecompressSync(readFileSync(file)));
  const value = await make();
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.${process.pid}`, brotliCompressSync(JSON.stringify(value), QUICK));
  renameSync(`${file}.${process.pid}`, file);
  return value;
}
