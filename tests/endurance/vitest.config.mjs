import { defineConfig } from "vitest/config";
import suite from "../../vitest.config.ts";

export default defineConfig({
  test: { ...suite.test, include: [...suite.test.include, "tests/endurance/*.endure.ts"], testTimeout: 280_000 },
});
