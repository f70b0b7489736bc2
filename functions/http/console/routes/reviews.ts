import { type Context, Hono } from "hono";
import type { SampledJob } from "../../../../contracts/job/reviews.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import { compareCanary } from "../../../../lib/application/oversight/canary-comparison.ts";
import { getQuality, listRolloutProgress } from "../../../../lib/application/oversight/figures.ts";
import {
  getSampledJob,
  listCompletedReviews,
  listReviewQueue,
  submitReview,
} from "../../../../lib/application/oversight/reviews.ts";
import { loadAuthorizedJob } from "../../../../lib/application/requests/requests.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { replayHistory } from "../../../../lib/purchasing/request/reducer.ts";
import { createJob, type Job } from "../../../../lib/purchasing/request/state.ts";
import { type FormState, readForm, submitAndRedirect } from "../form.ts";
import { renderSampleReviewPage } from "../pages/review.ts";
import { renderCompletedReviewsPage, renderReviewQueuePage } from "../pages/reviews.ts";
import { renderRolloutPage } from "../pages/rollout.ts";
import type { AuthenticatedEnv } from "../session.ts";

const REVIEW_ROUTE = "/reviews/:day/:id";

/** Replays the job only up to `finishedAt`, because later amendments are not part of the sample. */
async function loadSampledJob({ id, finishedAt }: SampledJob, caller: Caller): Promise<Job> {
  const { job, history } = await loadAuthorizedJob(caller, id);
  const [firstInput] = job.inputs;
  const records = history.filter(({ at }) => at <= finishedAt);
  return firstInput?.type === "submitted" ? replayHistory(createJob(id, firstInput), records) : job;
}

async function loadReviewPage(
  c: Context<AuthenticatedEnv, typeof REVIEW_ROUTE>,
  formState: FormState,
): Promise<Html> {
  const { caller } = c.var;
  const sample = await getSampledJob(caller, c.req.param());
  return renderSampleReviewPage(sample, await loadSampledJob(sample, caller), formState, caller);
}

export const reviewRoutes = new Hono<AuthenticatedEnv>();

reviewRoutes.get("/reviews", async (c) => {
  const { caller } = c.var;
  const [queue, qualityMetrics] = await Promise.all([
    listReviewQueue(caller, c.req.query("next")),
    getQuality(caller),
  ]);
  return c.html(renderReviewQueuePage(queue, qualityMetrics, caller));
});

reviewRoutes.get("/reviews/given", async (c) =>
  c.html(
    renderCompletedReviewsPage(
      await listCompletedReviews(c.var.caller, c.req.query("next")),
      c.var.caller,
    ),
  ),
);

reviewRoutes.get("/rollout", async (c) => {
  const { caller } = c.var;
  const [centres, canary] = await Promise.all([listRolloutProgress(caller), compareCanary(caller)]);
  return c.html(renderRolloutPage(centres, canary, caller));
});

reviewRoutes.get(REVIEW_ROUTE, async (c) => c.html(await loadReviewPage(c, { form: {} })));

reviewRoutes.post(REVIEW_ROUTE, async (c) => {
  const form = await readForm(c);
  const submitForm = async (): Promise<string> => {
    await submitReview(c.var.caller, c.req.param(), {
      result: form.result,
      comment: form.comment,
      policyEscape: "policyEscape" in form,
      seriousIncident: "seriousIncident" in form,
    });
    return "/reviews";
  };
  return submitAndRedirect(c, submitForm, ({ message }) =>
    loadReviewPage(c, { form, errorMessage: message }),
  );
});
