import { defineConfig } from "runners/config";

export default defineConfig({
  url: process.env.SITE_URL,
  region: "ap-south-1",
  runners: ["greeting"],
  timeout: 20_000,
});
