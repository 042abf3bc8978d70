import native from "@runner-kit/native";

export type AccessOptions = {
  /** Required as `Authorization: Bearer <token>` when set. Default: `RUNNERS_TOKEN`. */
  token?: string;
  /** With no token set, trusts callers on this machine. A proxy on this machine makes every caller one of them. */
  trustLocal?: boolean;
  /** Private hosts or CIDR ranges that untrusted callers may reach. Default: `RUNNERS_ALLOW_TARGETS`. */
  allowTargets?: string | string[];
  localToken?: string;
};

export function accessOptions({ token, allowTargets }: AccessOptions): { token?: string; allowTargets: string[] } {
  return {
    token: token ?? process.env.RUNNERS_TOKEN,
    allowTargets: [allowTargets ?? process.env.RUNNERS_ALLOW_TARGETS ?? []].flat(),
  };
}

/** The token that the project's own commands share, unless one is configured. */
export function localTokenOf(project: string): string | undefined {
  if (process.env.RUNNERS_TOKEN?.trim()) return undefined;
  const { token, warning } = native.localToken(project);
  if (warning) console.warn(`warning: ${warning}`);
  return token;
}

/** With a token, the address signs in. */
export function dashboardAddress(base: string, token: string | undefined): string {
  return `${base}/api/orchestrator/ui${token ? `#token=${encodeURIComponent(token)}` : ""}`;
}
