#!/usr/bin/env node
if (process.argv[2] === "run") require("#child").startEarly();
require(process.argv[2] === "doctor" ? "../dist/doctor/main.cjs" : "../dist/cli.cjs");
