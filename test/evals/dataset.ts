// The evaluation workspace and its 250 requests. Each expected answer was computed independently of
// the product, in decimal arithmetic from the manual's rules. The requests and their
// interpretations are model-labelled.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ExpectedResult } from "../../cli/verify/expected-result.ts";
import { MAX_LINES } from "../../contracts/purchasing/request.ts";
import { readRequestFile } from "../../lib/parsing/files/request.ts";
import { createHarness } from "../support/harness.ts";

const FIXTURES_DIRECTORY = join(import.meta.dirname, "fixtures");
const readFixture = (...path: string[]) => readFileSync(join(FIXTURES_DIRECTORY, ...path), "utf8");

export const EVAL_WORKSPACE = Object.fromEntries(
  readdirSync(join(FIXTURES_DIRECTORY, "workspace")).map((name) => [
    name,
    readFixture("workspace", name),
  ]),
);

export const REQUESTS = readFixture("requests.jsonl")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .map((request) => ({ ...request, expected: ExpectedResult.parse(request.expected) }));

export const listJobEvents = (harness, id: string) =>
  harness.jobs.get(id).history.flatMap(({ events }) => events);

/** Submits a request to a fresh harness, and approves it if it reaches approval. */
export async function runEvalRequest({ as, file, content }) {
  const harness = await createHarness(EVAL_WORKSPACE);
  const { suppliers, settings } = harness.workspace;
  const bytes = Buffer.from(typeof content === "string" ? content : JSON.stringify(content));
  const options = { suppliers, locale: settings.company.locale, maxLines: MAX_LINES };
  const view = await harness.submitRequest(
    await readRequestFile({ name: file, bytes }, options),
    as,
  );
  const finalView = await approveAllSteps(harness, view.id);
  return { view, orders: finalView.orders, events: listJobEvents(harness, view.id) };
}

/** Approves each pending step as its first eligible approver, and returns the final view. */
export async function approveAllSteps(harness, id: string) {
  let view = harness.getView(id);
  while (view.status === "awaiting-approval") {
    const step = view.approvers.findIndex((approver) => !approver.signed) + 1;
    const status = await harness.decideAndRun(view.waitingOn[0], id, "approve", {
      step,
      comment: "Yes",
    });
    if (status !== 200) throw new Error(`Approving step ${step} returned status ${status}`);
    view = harness.getView(id);
  }
  return view;
}
