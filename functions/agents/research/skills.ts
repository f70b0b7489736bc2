import type { SupplierEvidence, SupplierRiskReport } from "../../../contracts/agents/research.ts";
import type { Supplier } from "../../../contracts/workspace/tables.ts";
import type { ModelFactory } from "../../../lib/models/types.ts";
import { getWorkspaceIndex } from "../../../lib/purchasing/workspace/workspace-index.ts";
import type { SkillsFactory, WorkerStores } from "../../../lib/runtime/skills.ts";
import { createFactFactory, type Fact, type FactStore } from "./facts.ts";
import { evaluateRisk } from "./risk.ts";

function buildSupplierStatusFact(supplier: string, existingSupplier: Supplier | undefined): Fact {
  const createFact = createFactFactory("suppliers.csv", "high");
  if (!existingSupplier) return createFact("new", `${supplier} is not on file.`);
  const { name, country, status } = existingSupplier;
  const statement = `${name}${country ? ` (${country})` : ""} is on file as ${status}.`;
  return createFact(status === "preferred" ? "approved" : status, statement);
}

/** The `check` command passes no `store`. */
export const createResearchSkills = (
  records: WorkerStores,
  models?: ModelFactory,
  store?: FactStore,
): ReturnType<SkillsFactory<"research">> => ({
  async "check-supplier"({ supplier, details }, task) {
    const workspace = await records.loadCurrentWorkspace();
    const existingSupplier = getWorkspaceIndex(workspace).findSupplier(supplier);
    const baseRow = existingSupplier ?? { id: supplier, name: supplier, status: "new" };
    const row =
      baseRow.status === "new" ? { ...baseRow, ...details, status: baseRow.status } : baseRow;
    const buildReport = (evidence: SupplierEvidence[]): SupplierRiskReport => ({
      supplier,
      standing: row.status,
      ...evaluateRisk([
        { facts: [buildSupplierStatusFact(supplier, existingSupplier)] },
        ...evidence,
      ]),
    });

    // The policy agent screens every supplier itself,
    // and no evidence could clear a blocked supplier.
    const hasRegistries = Object.values(workspace.settings.research).some(Boolean);
    if (row.status === "blocked" || (row.status !== "new" && !hasRegistries))
      return buildReport([]);

    const { collectEvidence } = await import("./investigation.ts");
    // Suppliers come from the current workspace,
    // but a job keeps the model settings of its snapshot.
    const { models: snapshotModels } = (
      await records.loadSnapshot(task.envelope.constraints.bundle)
    ).settings;
    const pinnedWorkspace = {
      ...workspace,
      settings: { ...workspace.settings, models: snapshotModels },
    };
    const savePartialEvidence = (evidence: SupplierEvidence[]): void =>
      task.setPartialResult(buildReport(evidence));
    return buildReport(
      await collectEvidence(row, {
        workspace: pinnedWorkspace,
        task,
        models,
        store,
        savePartialEvidence,
      }),
    );
  },
});
