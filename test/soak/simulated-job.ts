// Simulates the users of one request. They act on the last view that they read, often concurrently.
import { setTimeout } from "node:timers/promises";
import type { Random } from "./random.ts";
import type { RuntimeProcess } from "./runtime-process.ts";
import { BUYERS, formatCents, generateLines, REQUESTERS, toCents } from "./workspace.ts";

/** An input as the history would record it, and the HTTP status that its sender received. */
export interface SentInput {
  input: { type: string; by: string; [field: string]: unknown };
  status: number;
  isCertain: boolean;
}

export const TERMINAL_STATUSES = ["ordered", "rejected", "cancelled"];

const EVENT_TYPE_BY_DECISION = {
  approve: "approved",
  reject: "rejected",
  "send-back": "sent-back",
  edit: "edited",
};

/** Longer than the 30 minutes after which the sweep wakes a job that appears to be working. */
const IDLE_TIMEOUT_MINUTES = 90;

export class SimulatedJob {
  id = "";
  readonly sentInputs: SentInput[] = [];
  /** True once the job has ended with no actions left, or has been idle for `IDLE_TIMEOUT_MINUTES`. */
  isFinished = false;
  readonly #runtime: RuntimeProcess;
  readonly #random: Random;
  readonly #idempotencyKey: string;
  readonly #requester: string;
  #remainingFollowUps: number;
  #lastInputMinute = 0;

  constructor(runtime: RuntimeProcess, random: Random, idempotencyKey: string) {
    this.#runtime = runtime;
    this.#random = random;
    this.#idempotencyKey = idempotencyKey;
    this.#requester = random.pickItem(REQUESTERS);
    this.#remainingFollowUps = random.pickItem([0, 0, 0, 0, 1, 1, 2]);
  }

  /** Reads the request, and performs the actions of the users that it is waiting for. */
  async runStep() {
    if (!this.id) return this.#submitRequest();
    const { status, body: view } = await this.#runtime.callApi("auditor", `/requests/${this.id}`);
    const actions = status === 200 ? this.#chooseActions(view) : [];
    const isDone =
      status !== 200 || (TERMINAL_STATUSES.includes(view.status) && actions.length === 0);
    this.isFinished =
      isDone || this.#runtime.minutes - this.#lastInputMinute > IDLE_TIMEOUT_MINUTES;
    const delaysMs = actions.map(() => this.#random.pickItem([0, 0, 0, 20, 100, 500]));
    await Promise.all(actions.map((action, index) => setTimeout(delaysMs[index]).then(action)));
  }

  async #submitRequest() {
    const requestInput = { reason: this.#idempotencyKey, lines: generateLines(this.#random) };
    const sendRequest = () =>
      this.#runtime.callApi(this.#requester, "/requests", requestInput, {
        "Idempotency-Key": this.#idempotencyKey,
      });
    const responses = await Promise.all(
      this.#random.drawBoolean(0.1) ? [sendRequest(), sendRequest()] : [sendRequest()],
    );
    this.id = responses[0].body.id;
    if (responses.some(({ status, body }) => status !== 202 || body.id !== this.id))
      throw new Error(`Submitting ${this.#idempotencyKey} returned ${JSON.stringify(responses)}`);
    this.#recordInput({ type: "submitted", by: this.#requester, ask: requestInput }, responses[0]);
    const immediateAction = this.#random.pickWeighted({ none: 18, cancel: 1, edit: 1 });
    if (immediateAction === "cancel") await this.#createCancelAction()();
    if (immediateAction === "edit") await this.#createDecideAction("edit", this.#requester, 1)();
  }

  #chooseActions(view): (() => Promise<void>)[] {
    const random = this.#random;
    const { status, revision, waitingOn, hold } = view;
    const createActions = (createAction: () => () => Promise<void>) =>
      Array.from({ length: random.pickItem([1, 1, 1, 2, 2, 3]) }, createAction);

    if (status === "awaiting-approval")
      return createActions(() => {
        const actionType = random.pickWeighted({
          approve: 42,
          edit: 3,
          "send-back": 1,
          reject: 2,
          cancel: 2,
        });
        if (actionType === "cancel") return this.#createCancelAction();
        const people = actionType === "edit" ? [...waitingOn, this.#requester] : waitingOn;
        return this.#createDecideAction(actionType, random.pickItem(people), revision);
      });
    if (status === "needs-input") {
      const answers = Object.fromEntries(view.questions.map(({ id }) => [id, `Yes, ${revision}`]));
      return [
        this.#createCommandAction(
          "answers",
          { type: "answered", by: this.#requester },
          { answers },
        ),
      ];
    }
    // The request is over budget.
    if (status === "held" && !hold)
      return createActions(() => {
        const actionType = random.pickWeighted({ cancel: 2, reject: 2, edit: 1 });
        return actionType === "cancel"
          ? this.#createCancelAction()
          : this.#createDecideAction(actionType, random.pickItem(BUYERS), revision);
      });
    // A hold with no `until` time needs the owner to resume the job.
    if (hold && !hold.until)
      return [this.#createCommandAction("resume", { type: "resumed", by: "owner" }, {})];
    if (hold && random.drawBoolean(0.03)) return [this.#createCancelAction()];

    const openOrders = view.orders.filter((order) => order.status === "placed");
    if (status !== "ordered" || openOrders.length === 0 || this.#remainingFollowUps === 0)
      return [];
    this.#remainingFollowUps -= 1;
    return createActions(() => {
      const actionType = random.pickWeighted({ amend: 2, close: 2, cancel: 1 });
      if (actionType === "close") return this.#createCloseAction(random.pickItem(openOrders));
      return actionType === "amend" ? this.#createAmendAction() : this.#createCancelAction();
    });
  }

  #createDecideAction(decision: keyof typeof EVENT_TYPE_BY_DECISION, by: string, revision: number) {
    const lines = decision === "edit" ? { lines: generateLines(this.#random) } : {};
    const input = { type: EVENT_TYPE_BY_DECISION[decision], by, revision, ...lines };
    return this.#createCommandAction("decisions", input, {
      decision,
      revision,
      comment: "Seen",
      ...lines,
    });
  }

  #createCancelAction() {
    const by = this.#random.pickItem([this.#requester, ...BUYERS]);
    return this.#createCommandAction("cancel", { type: "cancelled", by }, {});
  }

  #createAmendAction() {
    const by = this.#random.pickItem([this.#requester, ...BUYERS]);
    const lines = generateLines(this.#random);
    return this.#createCommandAction("amend", { type: "amended", by, lines }, { lines });
  }

  /** Always uses the same buyer, because a second buyer with the same amount counts as a repeat. */
  #createCloseAction({ number, net: signedNet }) {
    const net = formatCents(
      10 * Math.ceil((toCents(signedNet) / 10) * this.#random.pickItem([1, 0.9, 0.37])),
    );
    const input = { type: "closed", by: BUYERS[0], number, net };
    return async () =>
      this.#recordInput(
        input,
        await this.#runtime.callApi(input.by, `/orders/${number}/close`, { net }),
      );
  }

  #createCommandAction(route: string, input: SentInput["input"], body: object) {
    return async () =>
      this.#recordInput(
        input,
        await this.#runtime.callApi(input.by, `/requests/${this.id}/${route}`, body),
      );
  }

  #recordInput(input: SentInput["input"], { status, isCertain }) {
    if (status < 300) this.#lastInputMinute = this.#runtime.minutes;
    this.sentInputs.push({ input, status, isCertain });
  }
}
