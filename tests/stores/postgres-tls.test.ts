// `sslmode` and `sslrootcert`, held to what psql does with the same URL.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { findPostgres } from "../../scripts/setup/postgres.mjs";
import { issueCertificate, withoutSystemRoots } from "../support/certificates.ts";
import { tempFolder } from "../support/folders.ts";
import { hasPostgres, startPostgres } from "../support/postgres.mjs";
import { project, runScript } from "../support/projects.ts";

const postgres = hasPostgres() ? await startPostgres() : undefined;
afterAll(() => postgres?.destroy());

async function serveTls(name?: string) {
  const { rootFile, cert, key } = issueCertificate(name);
  const files = { ssl_cert_file: postgres.addFile("cert", cert), ssl_key_file: postgres.addFile("key", key) };
  await postgres.restart({ ssl: "on", ...files });
  return { rootFile, url: await postgres.database() };
}

/** "connects" or the error, for each URL. A process reads its environment's roots once. */
async function outcomes(urls: string[], env): Promise<string[]> {
  const script = `import { PostgresStore } from "@agent-runner/store-postgres";
    for (const url of ${JSON.stringify(urls)}) {
      const store = new PostgresStore(url);
      console.log(await store.listAgents().then(() => "connects", (error) => error.message));
      await store.close();
    }`;
  return (await runScript(project(), script, { HOME: tempFolder(), ...env })).trim().split("\n");
}

async function expectSameAsPsql(urls: string[], given = {}) {
  const env = { HOME: tempFolder(), ...given };
  const psql = (url) => spawnSync(join(findPostgres(), "psql"), [url, "-c", "SELECT 1"], { env }).status === 0;
  const ours = await outcomes(urls, env);
  expect(urls.map((url, at) => [url, ours[at] === "connects"])).toEqual(urls.map((url) => [url, psql(url)]));
  return ours;
}

describe.skipIf(!postgres)("PostgreSQL over TLS", () => {
  test.each(["IP:127.0.0.1", "DNS:other.test"])("each mode and root file, with a certificate for %s", async (name) => {
    const { rootFile, url } = await serveTls(name);
    const folder = tempFolder({ empty: "" });
    const roots = [rootFile, issueCertificate().rootFile, join(folder, "empty"), join(folder, "missing")];
    const modes = ["disable", "prefer", "require", "verify-ca", "verify-full"];
    const ours = await expectSameAsPsql(
      modes.flatMap((mode) => roots.map((root) => `${url}?sslmode=${mode}&sslrootcert=${root}`)),
    );
    const [right, wrong, empty] = ours.slice(modes.indexOf("require") * roots.length);
    expect([right, wrong]).toEqual(["connects", expect.stringMatching(/certificate/)]);
    expect([empty, ours.at(-1)]).toEqual(roots.slice(2).map((path) => expect.stringContaining(path)));
  });

  test("`require` also takes its root from PGSSLROOTCERT, or from the home folder", async () => {
    const { rootFile, url } = await serveTls();
    const urls = [`${url}?sslmode=require`, `${url}?sslmode=require&sslrootcert=${rootFile}`];
    const wrong = issueCertificate().rootFile;
    for (const env of [
      { PGSSLROOTCERT: wrong },
      { HOME: tempFolder({ ".postgresql/root.crt": readFileSync(wrong) }) },
    ]) {
      expect(await expectSameAsPsql(urls, env)).toEqual([expect.stringMatching(/certificate/), "connects"]);
    }
  });

  // psql has this from version 16 only.
  test("`sslrootcert=system` verifies the authority and the name, and refuses a weaker mode", async () => {
    const { rootFile, url } = await serveTls();
    const urls = ["", "&sslmode=verify-full", "&sslmode=require"].map((mode) => `${url}?sslrootcert=system${mode}`);
    const tooWeak = expect.stringContaining("needs `sslmode=verify-full`");
    const refused = expect.stringMatching(/invalid peer certificate/);
    expect(await outcomes(urls, { SSL_CERT_FILE: rootFile })).toEqual(["connects", "connects", tooWeak]);
    expect(await outcomes(urls, {})).toEqual([refused, refused, tooWeak]);

    const other = await serveTls("DNS:other.test");
    expect(await outcomes([`${other.url}?sslrootcert=system`], { SSL_CERT_FILE: other.rootFile })).toEqual([refused]);
  });

  test("NODE_EXTRA_CA_CERTS counts unless a root file is named", async () => {
    const { rootFile, url } = await serveTls();
    const roots = ["", "&sslrootcert=system", `&sslrootcert=${issueCertificate().rootFile}`];
    const urls = roots.map((root) => `${url}?sslmode=verify-full${root}`);
    const ours = await outcomes(urls, { ...withoutSystemRoots(), NODE_EXTRA_CA_CERTS: rootFile });
    expect(ours).toEqual(["connects", "connects", expect.stringMatching(/certificate/)]);
  });
});
