/// <reference types="runners/nitro-orchestrator" />
import { defineConfig } from "nitro/config";

export default defineConfig({ modules: ["runners/nitro-orchestrator"] });
