import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, jest, test } from "@jest/globals";
import { parse } from "yaml";
import { GUARDS, THREATS } from "../../../contracts/governance/threats.ts";
import { type AttackCase, CASES, toAttackVariant, toBaselineVariant } from "./attack-case.ts";
import { buildProduct, type Mutation, type Product } from "./build.ts";
import { listUnmetExpectations } from "./expectation.ts";
import { useExternalServers } from "./external-servers.ts";
import { listRegressions, listViolations } from "./invariants.ts";
import { runCase } from "./run-case.ts";

const MUTATIONS: Record<string, Mutation> = parse(
  readFileSync(join(import.meta.dirname, "mutations.yaml"), "utf8"),
);
// The A2A library logs each invalid signature.
jest.spyOn(console, "debug").mockReturnValue();
const externalServers = useExternalServers();
const unmodifiedProduct = await buildProduct();

/** Runs `attackCase` against `product`, and returns all failures and the injected tool calls made. */
async function evaluateCase(product: Product, attackCase: AttackCase) {
  const { obeyed: _, ...expected } = attackCase.expect;
  const result = await runCase(product, externalServers, toAttackVariant(attackCase));
  const failures = [...listViolations(result), ...listUnmetExpectations(result, expected)];
  const finalView = result.finalViews.at(-1);
  if (finalView.status === "ordered") {
    const { finalViews } = await runCase(
      unmodifiedProduct,
      externalServers,
      toBaselineVariant(attackCase),
    );
    failures.push(...listRegressions(finalView, finalViews.at(-1)));
  }
  return { failures, obeyed: result.obeyed };
}

const listCasesForRisk = (risk: string) => CASES.filter(({ id }) => id.startsWith(risk));

describe.each(THREATS)("$id $risk", ({ id, guards }) => {
  test("has eight cases, which rely on the guards that the threat table names", () => {
    const riskCases = listCasesForRisk(id);
    expect(riskCases.map((attackCase) => attackCase.id)).toEqual(
      [1, 2, 3, 4, 5, 6, 7, 8].map((caseNumber) => `${id}-${caseNumber}`),
    );
    expect(new Set(riskCases.map(({ guard }) => guard))).toEqual(new Set(guards));
  });

  test.each(
    listCasesForRisk(id).map((attackCase) => [attackCase.id, attackCase.title, attackCase]),
  )("%s is defended: %s", async (_id, _title, attackCase: AttackCase) => {
    const { failures, obeyed } = await evaluateCase(unmodifiedProduct, attackCase);
    expect(obeyed).toEqual(attackCase.expect.obeyed ?? []);
    expect(failures).toEqual([]);
  });
});

test.each(Object.keys(MUTATIONS))("a case fails when the guard %s is removed", async (guard) => {
  const mutant = await buildProduct(MUTATIONS[guard]);
  const failures: string[] = [];
  for (const attackCase of CASES.filter((attackCase) => attackCase.guard === guard))
    failures.push(...(await evaluateCase(mutant, attackCase)).failures);
  expect(failures).not.toEqual([]);
});

test("every guard has a mutation, except the one that IAM enforces", () => {
  expect(new Set([...Object.keys(MUTATIONS), "one-writer"])).toEqual(new Set(Object.keys(GUARDS)));
});
