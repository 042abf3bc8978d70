import type { Runner } from "runners";

export const alive: Runner = async () => {
  "use runner";
  return { name: "is_alive", status: "pass" };
};
