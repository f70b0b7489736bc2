import { expect, test } from "@jest/globals";
import { createInMemoryLedgers } from "../../../../cli/dry-run.ts";
import {
  COMPLIANCE_LEDGER,
  ComplianceProfiles,
} from "../../../../contracts/governance/compliance.ts";
import { AgentModels } from "../../../../contracts/workspace/models.ts";
import {
  computeReliability,
  readAgentHealth,
} from "../../../../lib/application/quality/agent-health.ts";

const NOW = "2027-01-04T10:00:00.000Z";
const price = { input: 1, output: 1 };
const models = {
  contrarian: AgentModels.parse({ model: { id: "m", url: "https://models.example.com", price } }),
};
const MODEL = "model:m@models.example.com";

async function readCompliance(profile: object, switches = {}) {
  const ledgers = createInMemoryLedgers();
  const storedProfile = {
    level: "ok",
    at: NOW,
    calls: 0,
    breaches: {},
    windows: [],
    tasks: [],
    ...profile,
  };
  await ledgers.update(COMPLIANCE_LEDGER, ComplianceProfiles, () =>
    ComplianceProfiles.read({ contrarian: { [MODEL]: storedProfile } }, 1),
  );
  return (await readAgentHealth(ledgers, switches, NOW)).compliance;
}
const DEGRADED_PROFILE = { level: "constrain", windows: [{ founded: 5 }, { founded: 1 }] };

test("a model's last window determines its rate, its trend and the observed reliability", async () => {
  const compliance = await readCompliance(DEGRADED_PROFILE);
  expect(compliance.find(({ performer }) => performer === MODEL)).toMatchObject({
    level: "constrain",
    clauses: expect.arrayContaining([
      expect.objectContaining({
        clause: "founded",
        bound: 0.9,
        rate: 0.75,
        trend: "down from 95%",
      }),
    ]),
  });
  const { byBounds, observed } = computeReliability(compliance, models);
  expect(observed).toBeCloseTo(0.75);
  expect(byBounds).toBeCloseTo(computeReliability(compliance).byBounds * 0.9);
  // Once the workspace no longer names the model, only the rules remain,
  // and they have no violations.
  expect(computeReliability(compliance).observed).toBe(1);
});

test("a model that an owner has reset has no history, so its minimum pass rate is used", async () => {
  const switches = { "agent:contrarian": { stopped: false, reason: "", by: "owner", at: NOW } };
  const compliance = await readCompliance(DEGRADED_PROFILE, switches);
  expect(new Set(compliance.map(({ performer }) => performer))).toEqual(new Set(["rules"]));
  expect(computeReliability(compliance, models).observed).toBeCloseTo(0.9);
});

test("each postcondition has its own compliance level", async () => {
  const { clauses } = (await readCompliance(DEGRADED_PROFILE)).find(
    ({ performer }) => performer === MODEL,
  )!;
  expect(clauses.length).toBeGreaterThan(1);
  for (const { clause, level } of clauses)
    expect(level).toBe(clause === "founded" ? "constrain" : "ok");
});

test.each(["https://other.example.com", undefined])(
  "a model at %s does not inherit the history of the same id at another URL",
  async (url) => {
    const relocatedModels = { contrarian: AgentModels.parse({ model: { id: "m", url, price } }) };
    expect(
      computeReliability(await readCompliance(DEGRADED_PROFILE), relocatedModels).observed,
    ).toBeCloseTo(0.9);
  },
);
