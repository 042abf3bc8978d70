export type AccessOptions = {
  /** Required as `Authorization: Bearer <token>` when set. Default: `RUNNERS_TOKEN`. */
  token?: string;
  /** Private hosts or CIDR ranges that untrusted callers may reach. Default: `RUNNERS_ALLOW_TARGETS`. */
  allowTargets?: string | string[];
  isProduction?: boolean;
};

export function accessOptions({ token, allowTargets, isProduction }: AccessOptions): AccessOptions {
  return {
    token: token ?? process.env.RUNNERS_TOKEN,
    allowTargets: [allowTargets ?? process.env.RUNNERS_ALLOW_TARGETS ?? []].flat(),
    isProduction: isProduction || process.env.NODE_ENV === "production",
  };
}
