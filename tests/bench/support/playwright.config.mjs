import { join } from "node:path";

export default {
  testMatch: "flows.spec.mjs",
  outputDir: join(process.env.FLOWS, "results"),
  fullyParallel: true,
  workers: "100%",
  reporter: "dot",
  use: { launchOptions: { executablePath: process.env.CHROME_PATH } },
};
