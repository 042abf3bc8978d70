import { testKills } from "../monitors/kills.ts";

testKills(100, console.log);
