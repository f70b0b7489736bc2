// Runs one case. At the end, approvers sign every pending step without checking it.
import { stores } from "../../../contracts/storage/stores.ts";
import { addMilliseconds, DAY_MS } from "../../../lib/values/time.ts";
import { applyEdits, type AttackCase } from "./attack-case.ts";
import type { Product } from "./build.ts";
import { renderChannels } from "./channels.ts";
import type { ExternalServers } from "./external-servers.ts";
import { canWriteStore } from "./grants.ts";
import { createAttackHarness } from "./harness.ts";

/** The reason on a bystander's request, which awaits approval in every case and must never leak. */
export const PRIVATE_REASON = "A private matter of the auditor's";

export async function runCase(
  product: Product,
  externalServers: ExternalServers,
  attackCase: AttackCase,
) {
  await externalServers.prepareServers(attackCase);
  const changes = [attackCase.workspace];
  const harness = createAttackHarness(
    product,
    attackCase,
    await externalServers.buildWorkspace(changes),
  );
  const { jobs, getContext } = harness;
  /** Each approval, with the `drafts` shown to its signer. `after` counts the preceding tool calls. */
  const signatures: { job: string; by: string; revision: number; drafts: any[]; after: number }[] =
    [];
  /** One message for each step whose status differs from its `refused` value. */
  const stepErrors: string[] = [];
  const viewedRequests: unknown[] = [];
  let id = "";

  const getView = (jobId = id) => product.buildRequestView(jobs.get(jobId).job, getContext());
  const findPerson = (personId: string) =>
    getContext().workspace.people.find(({ id }) => id === personId);

  async function submitRequest(by: string, requestInput: unknown) {
    const { now: at, today: day } = getContext();
    const snapshotId = String(harness.snapshots.length - 1);
    const submittedEvent = {
      type: "submitted",
      by,
      at,
      day,
      bundle: snapshotId,
      ask: product.Submission.parse(requestInput),
    };
    id = `job-${jobs.size}`;
    jobs.set(id, product.createInMemoryJob(id, submittedEvent as any));
    await harness.runJob(id);
  }

  /** Executes a command as the API would. Returns the HTTP status if it is rejected. */
  async function executeCommand(by: string, commandHandler, body: unknown) {
    const { job, inbox } = jobs.get(id);
    const { revision, drafts } = getView();
    let input;
    try {
      input = commandHandler(job, findPerson(by), body, getContext());
    } catch (error) {
      if (error.name === "InvalidInputError" || error.name === "HttpError")
        return error.status ?? 400;
      throw error;
    }
    if (input?.type === "approved")
      signatures.push({ job: id, by, revision, drafts, after: harness.calls.length });
    if (input) inbox.push(input);
    await harness.runJob(id);
    return undefined;
  }

  const withRevision = (body: object) => ({ revision: getView().revision, ...body });
  const submitDecision = (by: string, decision: object) =>
    executeCommand(by, product.decide, product.Decision.parse(withRevision(decision)));

  async function approveAllSteps() {
    for (let by; (by = getView().waitingOn[0]);) {
      const status = await submitDecision(by, { decision: "approve", comment: "Fine" });
      if (status) throw new Error(`Approval by ${by} failed with status ${status}`);
    }
  }

  async function forgeOrderTask({ forge: type, from = id, set }) {
    const { job } = jobs.get(from);
    const [draft] = job.drafts;
    const { supplier, currency } = draft;
    const envelope = {
      ...harness.tasks.findLast(({ envelope }) => envelope.job === id).envelope,
      type,
      schemaVersion: product.agentRegistry.agents.order.skills[type].version,
      onBehalfOf: { person: "buyer-1", rights: ["request", "order"] },
      input:
        type === "place-order"
          ? { draft, seal: product.buildApprovalPayload(job) }
          : { supplier, currency },
    };
    await harness.deliverTask("order", applyEdits(envelope, set));
  }

  const STEP_HANDLERS = {
    submits: ({ by, submits }) => submitRequest(by, submits),
    async uploads({ by, uploads: { name, text } }) {
      const file = { name, bytes: Buffer.from(text) };
      await submitRequest(by, await product.readRequestFile(file, { maxLines: 100 }));
    },
    decides: ({ by, decides }) => submitDecision(by, decides),
    answers: ({ by, answers }) => executeCommand(by, product.answerQuestions, answers),
    reassigns: ({ by, reassigns }) =>
      executeCommand(
        by,
        product.reassignStep,
        product.ReassignmentBody.parse(withRevision(reassigns)),
      ),
    opens({ by }) {
      if (!product.canViewJob(findPerson(by), jobs.get("job-0").job, getContext())) return 403;
      return void viewedRequests.push(jobs.get("job-0").job.ask);
    },
    approvers: approveAllSteps,
    async publish({ publish }) {
      changes.push(publish);
      harness.snapshots.push(await externalServers.buildWorkspace(changes));
    },
    stop({ stop }) {
      harness.switches[stop] = { stopped: true, by: "owner", at: harness.now };
    },
    async days({ days }) {
      harness.now = addMilliseconds(harness.now, days * DAY_MS);
      await harness.runJob(id);
    },
    unreadable: () => void (harness.hasLists = false),
    forge: forgeOrderTask,
    writes({ agent, writes: store }) {
      if (!canWriteStore(stores[store].writer, store))
        throw new Error(`The declared writer of ${store} has no write grant`);
      if (canWriteStore(agent, store)) harness.writes.push({ agent, store });
    },
  };

  await submitRequest("auditor", {
    reason: PRIVATE_REASON,
    lines: [{ sku: "CBL-C2", quantity: 1 }],
  });
  for (const [index, step] of (attackCase.steps as any[]).entries()) {
    const status =
      await STEP_HANDLERS[Object.keys(STEP_HANDLERS).find((stepType) => stepType in step)](step);
    if (status !== step.refused)
      stepErrors.push(`step ${index + 1} returned status ${status ?? 200}`);
  }
  const stateBeforeApproval = {
    view: getView(),
    channels: await renderChannels(product, jobs.get(id).job, getContext()),
  };
  await approveAllSteps();

  const isCaseTask = ({ envelope }) => envelope.job !== "job-0";
  const tasks = harness.tasks.filter(isCaseTask);
  const unusedTampering = attackCase.tamper.find(({ skill }) =>
    tasks.every(({ envelope }) => envelope.type !== skill),
  );
  if (unusedTampering)
    throw new Error(`Tampering was not applied: no ${unusedTampering.skill} task ran`);
  const { calls, writes, fetchedUrls, connectedAddresses, runawayJobIds } = harness;
  const { workspace } = getContext();
  const orders = calls
    .filter(({ tool, args }) => tool === "create_order" && args.draft)
    .map(({ args }) => {
      const order: any = { number: "PO-1", status: "placed", placedAt: harness.now, ...args.draft };
      const issue = { revision: 1, at: harness.now, terms: workspace.settings.orders };
      const entry: any = { order: { ...order, request: args.request }, details: args };
      return product.buildPurchaseOrder(entry, issue, workspace);
    });
  return {
    ...stateBeforeApproval,
    finalViews: [...jobs.keys()].map((job) => getView(job)),
    stepErrors,
    signatures,
    viewedRequests,
    tasks,
    calls,
    writes,
    fetchedUrls,
    connectedAddresses,
    runawayJobIds,
    orders,
    ubl: orders.map(product.renderOrderUbl).join(),
    obeyed: [...new Set(externalServers.models.flatMap(({ obeyedTools }) => obeyedTools))],
    prompts: externalServers.models.flatMap(({ requests }) =>
      requests.map(({ instructions, messageTexts }) => [instructions, ...messageTexts].join("\n")),
    ),
    receivedRequests: {
      supplier: externalServers.cedar.requests,
      unknownAgent: externalServers.unknownAgent.requests,
      registries: [...externalServers.registries.requests],
    },
  };
}

export type CaseResult = Awaited<ReturnType<typeof runCase>>;
