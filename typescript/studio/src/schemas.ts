import { z } from "zod";

const text = z.string().min(1);
const fields = z.record(z.string(), z.unknown());
const count = z.coerce.number().int().nonnegative();

const testCases = z.array(
  z.looseObject({
    input: z.string(),
    assertions: z.array(z.looseObject({ type: text, value: z.union([z.string(), fields]) })).optional(),
  }),
);

export const anyObject = fields;

/** Only what `defineAgent` leaves unchecked. */
export const agentExtras = z.looseObject({
  tags: z.array(z.string()).optional(),
  eval: z
    .looseObject({ testCases: testCases.optional(), passThreshold: z.number().min(0).max(1).optional() })
    .optional(),
});

export const invocation = z.object({
  input: text,
  sessionId: z.string().optional(),
  contextIds: z.array(z.string()).optional(),
  extraContext: z.string().optional(),
  toolContext: fields.optional(),
});

export const streamedInvocation = invocation.extend({ askApproval: z.boolean().optional() });

export const approval = z.object({ approved: z.boolean() });

export const evalRun = z.object({
  testCases: testCases.optional(),
  concurrency: z.int().positive().optional(),
  repeat: z.int().positive().optional(),
});

export const contextEntry = z.object({
  content: text,
  agentId: text.default("studio"),
  invocationId: text.default(() => `manual_${crypto.randomUUID()}`),
});

export const logFilter = z.object({
  agentId: z.string().optional(),
  sessionId: z.string().optional(),
  since: z.coerce
    .date()
    .transform((date) => date.toISOString())
    .optional(),
  limit: count.optional(),
  offset: count.optional(),
});
