import { createHttpRunner } from "runners/http";
import * as runners from "../runners/index.js";

export default createHttpRunner({ runners, region: process.env.RUNNER_REGION });
