#!/usr/bin/env node
if (process.argv[2] === "run") require("#child").startEarly();
require("../dist/cli.cjs");
