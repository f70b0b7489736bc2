// Collects evidence about a supplier from the registries,
// the sanctions lists and the supplier's website.
import type { SupplierEvidence } from "../../../contracts/agents/research.ts";
import { computeDigest } from "../../../contracts/digest.ts";
import type { Supplier } from "../../../contracts/workspace/tables.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import type { ModelFactory, ModelTaskContext } from "../../../lib/models/types.ts";
import { createFactFactory, type EvidenceSource, type FactStore } from "./facts.ts";
import { canBeFalsePositive, voteOnSanctionsHits } from "./false-positive.ts";
import { PROMPT } from "./prompt.ts";
import { listRegistrySources } from "./registries.ts";
import { evaluateRisk } from "./risk.ts";
import { screenSupplierNames } from "./sanctions.ts";
import { createWebsiteSource } from "./website.ts";

interface InvestigationContext {
  workspace: Workspace;
  task: ModelTaskContext;
  models?: ModelFactory;
  store?: FactStore;
  /** Receives the evidence so far, before a model can exhaust the task's budget. */
  savePartialEvidence: (evidence: SupplierEvidence[]) => void;
}

const NO_REGISTRY_STATEMENT =
  "No registry was asked. One needs its country, LEI or EU VAT number in suppliers.csv.";

const isComplete = ({ facts }: SupplierEvidence): boolean =>
  facts.every(({ signal }) => signal !== "unknown");

/**
 * Returns the evidence from each source.
 * A source that fails yields an `unknown` fact, which is not cached.
 */
export async function collectEvidence(
  supplier: Supplier,
  context: InvestigationContext,
): Promise<SupplierEvidence[]> {
  const { workspace, task, models, store, savePartialEvidence } = context;
  const { research } = workspace.settings;

  async function querySource(source: EvidenceSource): Promise<SupplierEvidence> {
    const key = `${supplier.id} ${computeDigest([supplier, source.setting])}`;
    const cachedEvidence = await store?.getEvidence(key);
    if (cachedEvidence) return cachedEvidence;
    const evidence = await source.fetchEvidence();
    if (isComplete(evidence)) await store?.saveEvidence(key, evidence);
    return evidence;
  }

  const website = createWebsiteSource(supplier, workspace, task, models);
  // An unfunded task ends and restarts when it calls a model, so the website is queried first to
  // avoid repeating other work.
  const websiteEvidence =
    website && !task.envelope.constraints.funded ? await querySource(website) : undefined;

  const registries = listRegistrySources(supplier, research, task.tools);
  const registryEvidence = await Promise.all(registries.map(querySource));
  if (registries.length === 0 && Object.values(research).some(Boolean))
    registryEvidence.push({
      facts: [createFactFactory("countersign", "high")("background", NO_REGISTRY_STATEMENT)],
    });
  const screeningEvidence = await screenSupplierNames(supplier.name, registryEvidence, task.tools);
  const ruleEvidence = [...registryEvidence, screeningEvidence];
  const panelModel = canBeFalsePositive(ruleEvidence)
    ? models?.(task, workspace, PROMPT)
    : undefined;
  if (panelModel) {
    const partialEvidence = websiteEvidence ? [...ruleEvidence, websiteEvidence] : ruleEvidence;
    savePartialEvidence(partialEvidence);
    return [...partialEvidence, await voteOnSanctionsHits(supplier, ruleEvidence, panelModel)];
  }
  if (websiteEvidence) return [...ruleEvidence, websiteEvidence];

  // A page could make the model get the task stopped, which would hide a high-risk fact or an
  // unscreened parent. If either exists, the website is not read.
  if (!website || evaluateRisk(ruleEvidence).risk === "high" || !isComplete(screeningEvidence))
    return ruleEvidence;
  savePartialEvidence(ruleEvidence);
  return [...ruleEvidence, await querySource(website)];
}
