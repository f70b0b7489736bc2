import { expect, test } from "@jest/globals";
import { requireOrderAuthorization } from "../../../../functions/agents/order/authorization.ts";
import { requireSigners } from "../../../../functions/agents/order/signers.ts";
import { buildApprovalPayload } from "../../../../lib/purchasing/request/selectors.ts";
import { buildPricedRequest, createHarness } from "../../../support/harness.ts";

const harness = await createHarness();
const { id } = await harness.submitRequest(buildPricedRequest(2000));
harness.submitDecision("buyer-1", id, "approve");
harness.submitDecision("manager", id, "approve");
const { job, inbox } = harness.jobs.get(id)!;
const [submission, buyerApproval, managerApproval] = inbox as any[];
const draft = job.drafts![0];
const seal = buildApprovalPayload(job);

test("an order is authorized when every step is signed for the exact draft", () => {
  expect(requireOrderAuthorization({ draft, seal }, inbox)).toEqual({
    requester: "requester",
    signers: ["buyer-1", "manager"],
  });
});

test.each<[string, object, any[]]>([
  ["nobody signed", {}, [submission]],
  ["a step is unsigned", {}, [submission, buyerApproval]],
  ["one step was signed twice", {}, [submission, buyerApproval, buyerApproval]],
  [
    "the requester signed",
    {},
    [submission, buyerApproval, { ...managerApproval, by: "requester" }],
  ],
  ["it was cancelled since", {}, [...inbox, { type: "cancelled", by: "requester" }]],
  [
    "it was edited in between",
    {},
    [submission, buyerApproval, { type: "edited", by: "manager" }, managerApproval],
  ],
  ["the draft differs by a cent", { draft: { ...draft, total: "2460.01" } }, inbox],
  ["the orchestrator claims that one step is enough", { seal: { ...seal, steps: 1 } }, inbox],
  ["the signatures are another request's", { seal: { ...seal, job: "other" } }, inbox],
])("an order is not authorized if %s", (_, overrides, inputs) => {
  expect(() => requireOrderAuthorization({ draft, seal, ...overrides }, inputs)).toThrow(
    "do not cover this exact draft",
  );
});

const { workspace } = harness;

const verifySigners = (inputs: any[], currentWorkspace) =>
  requireSigners({ draft, seal }, [submission, buyerApproval, ...inputs], currentWorkspace, {
    loadSnapshot: async () => workspace,
  });

const auditorApproval = { ...managerApproval, by: "auditor" };
const workspaceWithAuditorAsManager = {
  ...workspace,
  people: workspace.people.map((person) => ({ ...person, manager: "auditor" })),
};

test.each<[string, any[], any?]>([
  ["by the manager", [managerApproval]],
  ["by the former manager", [managerApproval], workspaceWithAuditorAsManager],
  ["by the current manager", [auditorApproval], workspaceWithAuditorAsManager],
  ["for the manager, by a former deputy", [{ ...auditorApproval, for: "manager" }]],
  ["by its assignee", [{ type: "reassigned", role: "manager", to: "auditor" }, auditorApproval]],
])(
  "the manager's step is valid if it is signed %s",
  async (_, inputs, currentWorkspace = workspace) => {
    await expect(verifySigners(inputs, currentWorkspace)).resolves.toBeUndefined();
  },
);

test.each<[string, any[]]>([
  ["nobody", []],
  ["a second buyer", [{ ...managerApproval, by: "buyer-2" }]],
  [
    "the assignee of another step",
    [{ type: "reassigned", role: "buyer", to: "auditor" }, auditorApproval],
  ],
  ["the manager, for another draft", [{ ...managerApproval, seal: "0".repeat(64) }]],
])("the manager's step is invalid if it is signed by %s", async (_, inputs) => {
  await expect(verifySigners(inputs, workspace)).rejects.toThrow("as the requester's manager");
});
