import { rebuildSummary } from "./rebuild-summary.ts";

/** A store that is derived from job histories. */
export interface Projection {
  /** The key of its stored progress. */
  name: string;
  /** Changing it rebuilds the projection for every job. */
  version: number;
  /** Must be idempotent, and safe while the orchestrator writes the same job. */
  rebuildJob: (jobId: string) => Promise<void>;
}

export const PROJECTIONS: readonly Projection[] = [
  { name: "summaries", version: 1, rebuildJob: rebuildSummary },
];
