import type { RiskSignal, SupplierEvidence } from "../../../contracts/agents/research.ts";

export type Fact = SupplierEvidence["facts"][number];
export type FactFactory = (signal: RiskSignal, statement: string) => Fact;

/** Truncates third-party text to `maxLength`, so that one long name cannot invalidate a report. */
export const truncateText = (text: string, maxLength: number): string =>
  text.trim().slice(0, maxLength).toWellFormed();

/** Returns a function that creates facts from `source`, stamped with the current time. */
export const createFactFactory =
  (source: string, trust: Fact["trust"]): FactFactory =>
  (signal, statement) => ({
    statement: truncateText(statement, 2000),
    source: truncateText(source, 500),
    at: new Date().toISOString(),
    trust,
    signal,
  });

/** A source that can be queried about one supplier. */
export interface EvidenceSource {
  /**
   * Everything that the evidence depends on besides the supplier's row.
   * It is part of the cache key.
   */
  setting: unknown;
  fetchEvidence(): Promise<SupplierEvidence>;
}

export interface FactStore {
  getEvidence(key: string): Promise<SupplierEvidence | undefined>;
  saveEvidence(key: string, evidence: SupplierEvidence): Promise<void>;
}
