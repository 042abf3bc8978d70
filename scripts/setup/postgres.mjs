import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { aptInstall, isInstalled, runStep } from "./commands.mjs";

const DEBIAN_VERSIONS = "/usr/lib/postgresql";
const NO_CLUSTER = "/etc/postgresql-common/createcluster.d/runner-kit.conf";
const SERVICE_POLICY = "/usr/sbin/policy-rc.d";

/** The folder of PostgreSQL's server programs, if there is one. Debian keeps them off PATH. */
export function findPostgres() {
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS).sort((a, b) => b - a) : [];
  const folders = [
    ...(process.env.PATH ?? "").split(delimiter),
    ...versions.map((version) => join(DEBIAN_VERSIONS, version, "bin")),
  ];
  return folders
    .map((folder) => join(folder, "initdb"))
    .filter(existsSync)
    .map((initdb) => dirname(realpathSync(initdb)))
    .find((folder) => existsSync(join(folder, "postgres")));
}

/** The path of PgBouncer, if there is one. Debian puts it where only root's PATH looks. */
export function findPgBouncer() {
  const folders = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  return folders.map((folder) => join(folder, "pgbouncer")).find(existsSync);
}

/** Installs the server's programs and PgBouncer where it can. Whatever needs them reports their absence. */
export function ensurePostgres() {
  if (process.getuid?.() !== 0 || !isInstalled("apt-get")) return;
  if (!findPostgres()) tryInstalling("PostgreSQL", installWithoutCluster);
  if (!findPgBouncer()) tryInstalling("PgBouncer", installWithoutService);
}

function tryInstalling(name, install) {
  console.error(`setup: no ${name} found; installing Debian's ${name.toLowerCase()}`);
  try {
    install();
  } catch (error) {
    console.error(`setup: going on without ${name}: ${error.message}`);
  }
}

function installWithoutService() {
  // The package would otherwise start a pooler on port 6432, now and at each boot. A machine's own policy stands.
  const hasPolicy = existsSync(SERVICE_POLICY);
  if (!hasPolicy) writeFileSync(SERVICE_POLICY, "#!/bin/sh\nexit 101\n", { mode: 0o755 });
  try {
    aptInstall("pgbouncer");
    runStep("update-rc.d", ["pgbouncer", "disable"]);
  } finally {
    if (!hasPolicy) rmSync(SERVICE_POLICY);
  }
}

function installWithoutCluster() {
  // The package would otherwise create a system cluster and start it on port 5432.
  mkdirSync(dirname(NO_CLUSTER), { recursive: true });
  writeFileSync(NO_CLUSTER, "create_main_cluster = false\n");
  try {
    aptInstall("postgresql");
  } finally {
    rmSync(NO_CLUSTER);
  }
}
