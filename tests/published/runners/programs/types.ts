// Checked by the compiler: each `@ts-expect-error` is itself an error if the line below it compiles.
import type { Browser, BrowserContext, Page } from "playwright-core";
import type {
  Runner,
  RunnerContext,
  RunnerInfo,
  RunnerResult,
  RunnerSchemaInfo,
  RunnersConfig,
  RunRunnersOptions,
  RunStatus,
  StandardSchemaV1,
} from "runners";
import { discoverRunners, getRunnerInfo, runRunners, validateStandardSchema } from "runners";
import { defineConfig } from "runners/config";
import { ExecutionError, InputValidationError, RunnerNotFoundError } from "runners/errors";
import { type CreateHttpRunnerOptions, createHttpRunner, type HttpRunnerRequest } from "runners/http";
import type { PlaywrightContext } from "runners/playwright";
import { z } from "zod";
import { z as z3 } from "zod3";

const Count = z.object({ count: z.string().transform(Number) });
const Older = z3.object({ word: z3.string() });
const Total = z.object({ total: z.number() });
const total = (value = 0) => ({ name: "total", status: "pass" as const, details: { total: value } });

const bare: Runner = async (_ctx, input) => ({ name: input.url, status: "pass" });
const byValue: Runner<z.infer<typeof Count>, z.infer<typeof Total>> = async (_ctx, input) => total(input?.count);
const bySchema: Runner<typeof Count, typeof Total> = async (_ctx, input) => total(input?.count);
const byOlderSchema: Runner<typeof Older> = async (_ctx, input) => total(input?.word.length);
interface Sized {
  size: number;
}
const byInterface: Runner<Sized, Sized> = async (_ctx, input) => ({ name: "size", status: "pass", details: input });

// @ts-expect-error details must match the output type
export const wrongDetails: Runner<typeof Count, typeof Total> = async () => ({ ...total(), details: { total: "1" } });
// @ts-expect-error the input has no such field
export const wrongField: Runner<typeof Count> = async (_ctx, input) => total(input?.absent);
// @ts-expect-error there are three statuses
export const wrongStatus: RunStatus = "skipped";
// @ts-expect-error a result has a name
export const nameless: RunnerResult = { status: "pass" };
// @ts-expect-error a context has a log
export const silent: RunnerContext = { region: "eu" };

export const list: Runner[] = [bare, byValue, bySchema, byOlderSchema, byInterface];
export const map: Record<string, Runner> = { bare, byValue, bySchema, byOlderSchema, byInterface };
export const options: [RunRunnersOptions, CreateHttpRunnerOptions] = [{ runners: list }, { runners: map }];
export const result: RunnerResult = { name: "a", status: "error", errorMessage: "b", durationMs: 1, attempts: 2 };
export const schemas: StandardSchemaV1[] = [Count, Older];
export const schemaInfo: RunnerSchemaInfo = { name: "a", schema: Count, description: "b" };
export const request: HttpRunnerRequest = { runners: ["a", { name: "b", input: { n: 1 } }], runId: "r", region: "eu" };

export async function calls(playwright: PlaywrightContext, error: unknown): Promise<void> {
  const ctx: RunnerContext = { log() {} };
  await byValue(ctx);
  await bySchema(ctx, { count: 1 });
  // @ts-expect-error a schema type stands for its parsed value
  await bySchema(ctx, { count: "1" });

  const { results } = await runRunners({ runners: [bySchema, byInterface] });
  results[0].details?.total satisfies number | undefined;
  results[1].details?.size satisfies number | undefined;
  // @ts-expect-error each result has its own runner's details
  results[1].details?.total;
  // @ts-expect-error two runners give two results
  results[2];
  // @ts-expect-error runners are functions
  await runRunners({ runners: ["bare"] });

  createHttpRunner({ runners: { ...map, bareSchema: Count } }) satisfies (request: Request) => Promise<Response>;
  getRunnerInfo(map) satisfies RunnerInfo;
  (await discoverRunners()) satisfies Map<string, Runner>;
  (await validateStandardSchema(Count, {})).count satisfies number;
  defineConfig({}) satisfies RunnersConfig;
  // @ts-expect-error a timeout is a number
  defineConfig({ timeout: "5s" });

  playwright satisfies RunnerContext & { page: Page; url: string; browser: Browser; context: BrowserContext };
  // @ts-expect-error the page has Playwright's type
  playwright.page.absent();

  if (RunnerNotFoundError.is(error)) error.data satisfies { missingRunners: string[]; availableRunners: string[] };
  if (ExecutionError.is(error)) error satisfies { code: "EXECUTION_FAILED"; data: { details: string } };
  if (InputValidationError.is(error)) {
    error.data satisfies { runnerName: string; issues: { path: (string | number)[]; message: string; code: string }[] };
  }
}
