import type { AlertConfig, MonitorConfig } from "@runner-kit/native/types/orchestrator";

export type { Alert, AlertConfig, MonitorConfig } from "@runner-kit/native/types/orchestrator";

/** What the config file, the Nitro module and `createOrchestratorHandler` all take. */
export type MonitoringOptions = {
  monitors?: MonitorConfig[];
  alerts?: AlertConfig[];
  /** Where people reach this server, for the links in alerts. Default: `RUNNERS_PUBLIC_URL`. */
  publicUrl?: string;
  /** Finished runs and monitors' results older than this are deleted. Default: runs are kept, and results for 30 days. */
  retentionDays?: number;
  /** How long monitors' runs, with their evidence, are kept. Default: 7. */
  evidenceDays?: number;
};

export function monitoringOf({
  monitors,
  alerts,
  publicUrl,
  retentionDays,
  evidenceDays,
}: MonitoringOptions): MonitoringOptions {
  return { monitors, alerts, publicUrl, retentionDays, evidenceDays };
}
