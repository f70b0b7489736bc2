// Runs every few minutes. Logs the agents' health for the dashboard, which can't read a table.
import { LOG_MESSAGES } from "../../../contracts/governance/monitoring.ts";
import { readAgentHealth } from "../../../lib/application/quality/agent-health.ts";
import { logger, withObservability } from "../../../lib/runtime/observability.ts";
import { openLedgers } from "../../../lib/stores/ledgers.ts";
import { readSwitches } from "../../../lib/stores/switches.ts";

const formatNames = (names: string[]): string => names.join(", ") || "none";

export const handler = withObservability(async () => {
  const now = new Date().toISOString();
  const agentHealth = await readAgentHealth(openLedgers(), await readSwitches(), now);
  const openBreakers = agentHealth.breakers.filter(({ state }) => state === "open");
  const noncompliantExecutors = agentHealth.compliance.filter(({ level }) => level !== "ok");
  logger.info(LOG_MESSAGES.standing, {
    openBreakers: formatNames(openBreakers.map(({ name }) => name)),
    fallingShort: formatNames(
      noncompliantExecutors.map((view) => `${view.agent} on ${view.performer} (${view.level})`),
    ),
    stoppedSwitches: formatNames(agentHealth.switches.map(({ target }) => target)),
  });
});
