// Copies a workspace for testing: the same prices, people, rules and models,
// but no other external services.
import { Settings, type Workspace } from "../../contracts/workspace/workspace.ts";
import { resolveWorkspaceForDate } from "../../lib/parsing/files/list-versions.ts";
import { getExchangeRate } from "../../lib/values/money.ts";
import { createSampleSuppliers } from "./sample-suppliers.ts";

/** In US dollars. Daily spend is shared by all jobs, so one case would exhaust another's limit. */
const UNLIMITED = { hard: 1e9, target: 1e9 };

/** Fallbacks are tested separately, so that one never masks a failing primary model. */
const omitFallbacks = ({ models }: Settings): Settings["models"] =>
  models &&
  Object.fromEntries(
    Object.entries(models).map(([agent, { fallback: _, ...agentSettings }]) => [
      agent,
      agentSettings,
    ]),
  );

/**
 * For each agent with a fallback, returns a workspace whose only model is that
 * fallback, with the same prompt.
 */
export const buildFallbackWorkspaces = (workspace: Workspace): [agent: string, Workspace][] =>
  Object.entries(workspace.settings.models ?? {}).flatMap(
    ([agent, { fallback, ...agentSettings }]) => {
      if (!fallback) return [];
      const models = { [agent]: { ...agentSettings, model: fallback } };
      return [[agent, { ...workspace, settings: { ...workspace.settings, models } }]];
    },
  );

/**
 * Copies settings from an allowlist, so a new setting is excluded until it is known to be safe.
 * This excludes the ERP, registries, suppliers' agents, mail to suppliers and rollout stages. Lists
 * and rates are those saved in the workspace directory; nothing is downloaded.
 */
export function isolateWorkspace(
  workspace: Workspace,
  today: string,
  sampleSiteCount: number,
): Workspace {
  const { settings, lists } = resolveWorkspaceForDate(today, workspace);
  const { company, currency, tax, approvals, quotes, limits } = settings;
  const models = omitFallbacks(settings);
  const dailyRates = [
    "EUR",
    ...(settings.euroRates ?? []).map((euroRate) => euroRate.currency),
  ].flatMap((code) => {
    const rate = code !== currency && getExchangeRate(code, settings);
    return rate ? [[code, rate] as const] : [];
  });
  return {
    settings: {
      ...Settings.parse({ company, currency, tax, approvals, quotes, models }),
      rates: { ...Object.fromEntries(dailyRates), ...settings.rates },
      limits: { ...limits, spendPerDay: UNLIMITED, spendPerPersonPerDay: UNLIMITED },
    },
    yaml: "",
    people: workspace.people,
    suppliers: [
      ...workspace.suppliers.map(({ agent: _, website: __, ...supplier }) => supplier),
      ...createSampleSuppliers(models?.research ? sampleSiteCount : 0),
    ],
    catalogue: workspace.catalogue,
    budgets: workspace.budgets,
    lists: lists.map(({ name, entries }) => ({ name, entries })),
  };
}
