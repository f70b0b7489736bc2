import { expect, test } from "@jest/globals";
import { clearHit } from "../../../../lib/purchasing/request/false-positives.ts";
import { buildPricedRequest, createHarness, getFindingCodes } from "../../../support/harness.ts";
import { loadExampleWorkspace, type WorkspaceChanges } from "../../../support/workspace.ts";

const withBlockedParties = (...rows: string[]) => ({
  "blocked-parties.csv": ["id,name,country", ...rows].join("\n"),
});
const ALDER_LIST_ENTRY = "X1,Alder Office Supplies Ltd,RU";

async function createScreeningHarness(changes: WorkspaceChanges) {
  const harness = await createHarness(changes);
  const clearances: any[] = [];
  async function clearFirstHit(by: string, id: string) {
    const { key: hit } = harness.getView(id).screening!.hits[0];
    const status = harness.submitInput(id, by, (job, person, now) => {
      const entry = clearHit(job, person, { hit, comment: "Another firm" }, now);
      if (entry) clearances.push({ hit, by, at: entry.at, reason: "Another firm", request: id });
      return entry;
    });
    await harness.runJob(id);
    return status;
  }
  async function publishWorkspace(extraChanges: WorkspaceChanges) {
    harness.workspace = {
      ...(await loadExampleWorkspace({ ...changes, ...extraChanges })),
      clearances,
    };
  }
  await publishWorkspace({});
  return Object.assign(harness, { clearFirstHit, publishWorkspace });
}

test("clearing a match requires two people other than the requester, and then the order is placed", async () => {
  const harness = await createScreeningHarness(withBlockedParties(ALDER_LIST_ENTRY));
  const { id } = await harness.submitRequest(buildPricedRequest(10), "buyer-2");
  for (const personId of ["buyer-2", "manager", "owner"])
    expect(await harness.clearFirstHit(personId, id)).toBe(403);
  await harness.clearFirstHit("buyer-1", id);
  await harness.clearFirstHit("buyer-1", id);
  expect(getFindingCodes(harness.getView(id))).toEqual(["sanctions-match"]);
  await harness.clearFirstHit("finance", id);
  expect(harness.getView(id)).toMatchObject({
    verdict: { outcome: "pass" },
    screening: { hits: [{ isCleared: true, clearances: [{ by: "buyer-1" }, { by: "finance" }] }] },
  });
  await harness.decideAndRun("buyer-1", id);
  expect(harness.getView(id).status).toBe("ordered");
});

test("clearing a possible hit requires one person and does not clear other hits", async () => {
  const harness = await createScreeningHarness(
    withBlockedParties("X1,Alder Ofice Supplies Ltd,RU", "X2,Alder Office Suplies Ltd,RU"),
  );
  const { id } = await harness.submitRequest(buildPricedRequest(10));
  await harness.clearFirstHit("finance", id);
  expect(getFindingCodes(harness.getView(id))).toEqual(["sanctions-possible"]);
  await harness.clearFirstHit("finance", id);
  expect(getFindingCodes(harness.getView(id))).toEqual([]);
});

const replaceInSuppliers = (from: string, to: string) => ({
  "suppliers.csv": (text) => text.replace(from, to),
});

test.each([
  ["another entry", withBlockedParties("X0,Someone Else,RU", ALDER_LIST_ENTRY), "ordered"],
  ["the supplier's address", replaceInSuppliers("orders@alder", "sales@alder"), "ordered"],
  ["the entry", withBlockedParties("X1,Alder Office Supplies Ltd,IE"), "held"],
  ["the supplier's country", replaceInSuppliers("Ltd,IE", "Ltd,RU"), "held"],
  ["the supplier's name", replaceInSuppliers("Supplies Ltd", "Supplies Limited"), "held"],
])(
  "after a change to %s, a request that was cleared ends as expected",
  async (_, change, expectedStatus) => {
    const harness = await createScreeningHarness(withBlockedParties(ALDER_LIST_ENTRY));
    const { id } = await harness.submitRequest(buildPricedRequest(10));
    await harness.clearFirstHit("buyer-1", id);
    await harness.clearFirstHit("buyer-2", id);
    await harness.publishWorkspace(change);
    await harness.decideAndRun("buyer-1", id);
    expect(harness.getView(id).status).toBe(expectedStatus);
    const nextRequest = await harness.submitRequest(
      buildPricedRequest(500, { description: "Repair" }),
    );
    expect(getFindingCodes(nextRequest).includes("sanctions-match")).toBe(
      expectedStatus === "held",
    );
  },
);
