import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { runCli } from "../support/cli-process.ts";
import { waitUntil } from "../support/client.ts";
import { createConsoleClient } from "../support/console-client.ts";
import {
  createSubmitTurn,
  UNAVAILABLE_TURN,
  useModelServer,
  withModels,
} from "../support/servers/models-server.ts";
import { useStack } from "../support/stack.ts";
import { EXAMPLE_DIRECTORY } from "../support/workspace.ts";

const model = useModelServer("bedrock");
const stack = useStack(withModels(() => ({ contrarian: { model: model.getSpec() } })));
const PAPER_REQUEST_PATH = join(EXAMPLE_DIRECTORY, "requests", "paper.json");
const PROPOSAL = "Order 100 from Alder Office Supplies Ltd at that price, and save EUR 23.25.";

test("the example's saving is in check, the API, the page and the mail, for no tokens", async () => {
  expect(
    (await runCli(["check", PAPER_REQUEST_PATH, "--workspace", EXAMPLE_DIRECTORY])).stdout,
  ).toContain(PROPOSAL);
  const id = await stack.createPendingRequest(await readFile(PAPER_REQUEST_PATH, "utf8"));
  expect(await stack.getRequest(id)).toMatchObject({
    challenge: { outcome: "challenged", kind: "price-break", saving: "23.25", proposal: PROPOSAL },
    verdict: { outcome: "pass", findings: [] },
    usage: { tokens: 0 },
  });
  expect((await createConsoleClient(stack).fetchPage("buyer-1", `/requests/${id}`)).text).toContain(
    PROPOSAL,
  );
  await waitUntil(async () =>
    expect(await stack.listMail(id, "buyer-1")).toMatchObject([
      { text: expect.stringContaining(PROPOSAL), html: expect.stringContaining(PROPOSAL) },
    ]),
  );
});

test("it considers the requester's own past requests, and nobody else's", async () => {
  const docks = { lines: [{ sku: "DCK-TB4", quantity: 2 }] };
  const getChallenge = async (person: string) => {
    const id = await stack.createPendingRequest(docks, person);
    await stack.waitForIdle();
    return (await stack.getRequest(id)).challenge;
  };
  expect(await getChallenge("deputy")).toEqual({ outcome: "no-objection" });
  expect(await getChallenge("requester")).toEqual({ outcome: "no-objection" });
  expect(await getChallenge("requester")).toMatchObject({ kind: "open-order" });
});

/** Exceeds the highest approval limit and has two findings, so its complexity is 0.8. */
const buildComplexRequest = (quantity: number) => ({
  lines: [
    { sku: "MON-27", quantity, supplier: "alder" },
    { sku: "MRK-BLK", quantity: 1 },
    { sku: "GLV-M", quantity: 1 },
  ],
});
const buildArgument = (defends: string, yields = false) => ({ defends, concedes: "Fair.", yields });
const createArgumentTurn = (defends: string, yields = false) =>
  createSubmitTurn(buildArgument(defends, yields));

test("a complex draft is debated for at most three rounds, and the arguments are escaped", async () => {
  model.enqueueTurns(
    ...["a", "b", "c", "d", "e", "<b>f</b>", "g", "h"].map((point) => createArgumentTurn(point)),
  );
  const id = await stack.createPendingRequest(buildComplexRequest(30), "buyer-2");
  const { challenge, usage } = await stack.getRequest(id);
  expect(challenge.debate.rounds).toEqual([
    { objection: buildArgument("a"), draft: buildArgument("b") },
    { objection: buildArgument("c"), draft: buildArgument("d") },
    { objection: buildArgument("e"), draft: buildArgument("<b>f</b>") },
  ]);
  expect([model.requests.length, usage.tokens]).toEqual([6, model.getTotalTokens()]);
  expect((await createConsoleClient(stack).fetchPage("buyer-1", `/requests/${id}`)).body).toContain(
    "&lt;b&gt;f&lt;/b&gt;",
  );
  await stack.sendCommand("buyer-2", id, "cancel");
  await stack.waitForStatus(id, "cancelled");
});

test.each([
  [
    "the objection yields",
    [
      createArgumentTurn("a", true),
      createArgumentTurn("b"),
      createArgumentTurn("c"),
      createArgumentTurn("d"),
    ],
    1,
  ],
  [
    "a side concedes nothing",
    [createArgumentTurn("a"), createSubmitTurn({ ...buildArgument("b"), concedes: " " })],
    undefined,
  ],
  ["the model fails", [createArgumentTurn("a"), createArgumentTurn("b"), UNAVAILABLE_TURN], 1],
])(
  "when %s the debate ends, and the rule-based objection remains",
  async (_, script, roundCount) => {
    model.enqueueTurns(...script);
    const id = await stack.createPendingRequest(buildComplexRequest(30), "buyer-2");
    const { challenge } = await stack.getRequest(id);
    expect(challenge).toMatchObject({ kind: "cheaper-supplier", saving: "499.50", conviction: 69 });
    expect(challenge.debate?.rounds.length).toBe(roundCount);
    await stack.sendCommand("buyer-2", id, "cancel");
    await stack.waitForStatus(id, "cancelled");
  },
);

test("switched off, it leaves the draft not challenged and the job is ordered", async () => {
  await stack.setSwitch("agent:contrarian", true);
  const id = await stack.createPendingRequest();
  expect((await createConsoleClient(stack).fetchPage("buyer-1", `/requests/${id}`)).text).toContain(
    "Not challenged",
  );
  await stack.approveAllSteps(id);
  await stack.waitForStatus(id, { status: "ordered", challenge: { outcome: "not-challenged" } });
});
