// Users' validators: Standard Schema, and the Zod 3 releases from before it.

export interface StandardIssue {
  readonly message: string;
  readonly path?: ReadonlyArray<PropertyKey | { readonly key: PropertyKey }> | undefined;
}

type Verdict<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: ReadonlyArray<StandardIssue> };

/** The interface that Zod, Valibot, ArkType and others share. */
export interface StandardSchemaV1<Input = unknown, Output = Input> {
  readonly "~standard": {
    readonly version: 1;
    readonly vendor: string;
    readonly validate: (value: unknown) => Verdict<Output> | Promise<Verdict<Output>>;
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
  };
}

export interface ZodLike<Output = unknown> {
  readonly _output: Output;
  safeParseAsync(value: unknown): Promise<{ data?: unknown; error?: { issues: StandardIssue[] } }>;
}

export type Schema<Output = unknown> = StandardSchemaV1<unknown, Output> | ZodLike<Output>;

/** A schema's parsed value. Any other type stands for itself. */
export type Parsed<T> = T extends StandardSchemaV1<unknown, infer Output> | ZodLike<infer Output> ? Output : T;

export interface Issue {
  path: (string | number)[];
  message: string;
  code: string;
}

export function isSchema(value: unknown): value is Schema {
  const candidate = value as Partial<StandardSchemaV1 & ZodLike> | null | undefined;
  return typeof (candidate?.["~standard"]?.validate ?? candidate?.safeParseAsync) === "function";
}

/** `issues` is absent when the value fits. */
export async function parse(schema: Schema, value: unknown): Promise<{ value?: unknown; issues?: Issue[] }> {
  // Zod's standard entry tries a synchronous parse first, which would start an async refinement twice.
  if ("safeParseAsync" in schema) {
    const { data, error } = await schema.safeParseAsync(value);
    return error ? { issues: error.issues.map(plainIssue) } : { value: data };
  }
  const verdict = await schema["~standard"].validate(value);
  if (!verdict.issues) return { value: verdict.value };
  return { issues: Array.from(verdict.issues.length ? verdict.issues : [{ message: "Invalid input" }], plainIssue) };
}

function plainIssue(issue: StandardIssue & { code?: unknown }): Issue {
  const path = Array.from(issue.path ?? [], (step) => {
    const key = typeof step === "object" ? step.key : step;
    return typeof key === "number" && Number.isSafeInteger(key) && key >= 0 ? key : String(key);
  });
  return { path, message: String(issue.message), code: typeof issue.code === "string" ? issue.code : "custom" };
}
