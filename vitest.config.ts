import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    // A worker mostly waits on its own Chrome, so every core gets one. More would starve the pages' timers.
    maxWorkers: Math.min(availableParallelism(), 8),
    // The suite runs as root in containers, where Chrome has no sandbox. Its "strangers" open only its own pages.
    env: { RUNNERS_ALLOW_NO_SANDBOX: "1" },
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 15_000 } },
  },
});
