// The routes for reviews, figures and the rollout.
import { StageProgress } from "../../../../contracts/governance/rollout.ts";
import {
  QualityReport,
  Review,
  ReviewBody,
  SampledJob,
} from "../../../../contracts/job/reviews.ts";
import { PeriodFigures } from "../../../../contracts/purchasing/totals.ts";
import {
  getFigures,
  getQuality,
  listRolloutProgress,
} from "../../../../lib/application/oversight/figures.ts";
import {
  listCompletedReviews,
  listReviewQueue,
  submitReview,
} from "../../../../lib/application/oversight/reviews.ts";
import { readJsonBody } from "../bodies.ts";
import {
  createListSchema,
  createPageSchema,
  defineRoute,
  PAGINATION_QUERY,
  type Route,
} from "../route.ts";

export const reviewRoutes: Record<string, Route> = {
  listSample: defineRoute({
    method: "get",
    path: "/reviews/queue",
    summary: "List the sampled requests that wait for a review, oldest first",
    query: PAGINATION_QUERY,
    responseSchema: createPageSchema(SampledJob),
    handleRequest: (caller, request) => listReviewQueue(caller, request.query("next")),
  }),
  review: defineRoute({
    method: "post",
    path: "/reviews/:day/:id",
    summary: "Review a request in a day's sample",
    body: ReviewBody,
    responseSchema: Review,
    handleRequest: async (caller, request) =>
      submitReview(caller, request.param(), await readJsonBody(request)),
  }),
  listReviews: defineRoute({
    method: "get",
    path: "/reviews",
    summary: "List the reviews given, newest first",
    query: PAGINATION_QUERY,
    responseSchema: createPageSchema(Review),
    handleRequest: (caller, request) => listCompletedReviews(caller, request.query("next")),
  }),
  getQuality: defineRoute({
    method: "get",
    path: "/quality",
    summary: "Read the pass rate, and five weeks' edit and rejection rates",
    responseSchema: QualityReport,
    handleRequest: getQuality,
  }),
  getFigures: defineRoute({
    method: "get",
    path: "/figures",
    summary: "Read the outcomes, times, costs and limits of finished requests",
    query: {
      from: "The first day. The period is five weeks if it is left out.",
      until: "The last day. It is the last closed day at most.",
      costCentre: "Only requests that drew on this cost centre.",
      bundle: "Only requests that finished on this bundle.",
      stage: "Only requests at this rollout stage.",
    },
    responseSchema: PeriodFigures,
    handleRequest: (caller, request) => getFigures(caller, request.query()),
  }),
  listStages: defineRoute({
    method: "get",
    path: "/rollout",
    summary: "List each cost centre's rollout stage, with its progress",
    responseSchema: createListSchema(StageProgress),
    handleRequest: async (caller) => ({ items: await listRolloutProgress(caller) }),
  }),
};
