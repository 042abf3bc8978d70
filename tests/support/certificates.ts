import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "./folders.ts";

/** A new authority, whose certificate is in `rootFile`, and a server's `cert` and `key` from it for `name`. */
export function issueCertificate(name = "IP:127.0.0.1") {
  const cwd = tempFolder();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
  const make = (args) => execFileSync("openssl", `${request} ${args}`.split(/\s+/), { cwd, stdio: "pipe" });
  make("-keyout root.key -out root.crt -subj /CN=authority");
  make(`-keyout key -out cert -subj /CN=server -CA root.crt -CAkey root.key
    -addext subjectAltName=${name} -addext basicConstraints=critical,CA:FALSE`);
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  return { rootFile: join(cwd, "root.crt"), cert: read("cert"), key: read("key") };
}

/** The environment of a machine that has no root certificates. */
export function withoutSystemRoots() {
  const folder = tempFolder({ none: "" });
  return { SSL_CERT_FILE: join(folder, "none"), SSL_CERT_DIR: folder, NODE_EXTRA_CA_CERTS: undefined };
}
