// The `export` command. Its stdout is the exported file, so problems go to stderr alone.
import native from "@runner-kit/native";

export function exportTest(file: string, { out }: { out?: string }): void {
  try {
    const { code, gaps } = native.exportToPlaywright(file, out);
    if (out === undefined) process.stdout.write(code);
    for (const gap of gaps) console.error(`Not exported: ${gap}`);
    if (gaps.length) console.error("The test fails until you replace each call of notExported() in it.");
  } catch (error) {
    console.error(`error: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
  }
}
