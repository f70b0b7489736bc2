// Checks that someone holds each role that the system depends on.
import { agentRegistry } from "../../contracts/agents/agent-registry.ts";
import { listRoleMembers } from "../../lib/purchasing/request/permissions.ts";
import type { CurrentContext } from "../../lib/purchasing/request/selectors.ts";
import { hasProposerAndSigner } from "../../lib/purchasing/workspace/permissions.ts";
import {
  type Finding,
  reportFailure,
  reportWarning,
  summarizeNames,
  withDefaultPass,
} from "./finding.ts";

const DUTIES_BY_ROLE: Record<string, string> = {
  owner: "hears alerts and can stop the system",
  buyer: "takes up held requests",
};

export function checkOwners({ workspace }: CurrentContext): Finding[] {
  const agentsByOwner = Map.groupBy(
    Object.entries(agentRegistry.agents),
    ([, { owner }]): string => owner,
  );
  const describeDuty = (role: string): string =>
    DUTIES_BY_ROLE[role] ??
    `answers for the agents ${summarizeNames(agentsByOwner.get(role)?.map(([name]) => name) ?? [])}`;

  const findings = [...new Set([...Object.keys(DUTIES_BY_ROLE), ...agentsByOwner.keys()])]
    .filter((role) => listRoleMembers(role, workspace).length === 0)
    .map((role) =>
      reportFailure(
        `Nobody ${describeDuty(role)}.`,
        `Give someone the role ${role} in people.csv.`,
      ),
    );
  if (!hasProposerAndSigner(workspace))
    findings.push(
      reportFailure(
        "Nobody could change the workspace, which takes one person to propose and another to sign.",
        "Give a second person the role finance or owner in people.csv.",
      ),
    );
  const owners = listRoleMembers("owner", workspace);
  if (owners.length === 1)
    findings.push(
      reportWarning(
        `Only ${owners[0]} ${DUTIES_BY_ROLE.owner}.`,
        "Give a second person the role owner in people.csv.",
      ),
    );
  return withDefaultPass(
    findings,
    `The owners are ${summarizeNames(owners)}, and every agent has one.`,
  );
}
