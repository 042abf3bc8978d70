/// <reference types="runners/nitro" />
import { defineConfig } from "nitro/config";

export default defineConfig({
  modules: ["runners/nitro"],
  runners: { region: "eu-west-1" },
});
