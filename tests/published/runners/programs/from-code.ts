import { type Runner, type RunRunnersResult, runRunners } from "runners";
import { greeting, heading } from "../runners/index.js";

const headingOfSite: Runner = (ctx) => heading(ctx, { url: process.env.SITE_URL });

const run: RunRunnersResult = await runRunners({
  runners: [greeting, headingOfSite],
  region: "eu-north-1",
  runId: "nightly-7",
  timeout: 20_000,
});
console.log(JSON.stringify(run));
