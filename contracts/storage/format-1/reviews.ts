// Format 1 of the review queue, reviews, daily totals and rollout stages. Frozen.
import * as z from "zod";
import { boolean, number, numbersByKey, optionalString, string, strings } from "./primitives.ts";
import { JobOutcomeV1 } from "./summaries.ts";
import { RolloutStageV1 } from "./workspace.ts";

export const SampledV1 = z.lazy(() =>
  z.object({
    bundle: string,
    costCentres: strings,
    stage: RolloutStageV1,
    day: string,
    id: string,
    title: string,
    requester: string,
    outcome: JobOutcomeV1,
    finishedAt: string,
  }),
);

export const ReviewV1 = z.lazy(() =>
  SampledV1.unwrap().extend({
    result: z.enum(["pass", "fail"]),
    comment: optionalString,
    policyEscape: boolean,
    seriousIncident: boolean,
    by: string,
    at: string,
  }),
);

export const ClosedDaysV1 = z.lazy(() => z.object({ through: string, surgedOn: optionalString }));

export const StagesV1 = z.lazy(() =>
  z.object({
    seq: number,
    centres: z.array(z.object({ costCentre: string, stage: RolloutStageV1, since: string })),
  }),
);

export const DayTotalsV1 = z.lazy(() =>
  z.object({
    day: string,
    stage: RolloutStageV1,
    totals: z.object({
      jobs: number,
      drafted: number,
      edited: number,
      strayed: number,
      tokens: number,
      outcomes: numbersByKey,
      bundles: numbersByKey,
      depths: numbersByKey,
      limits: numbersByKey,
      microdollars: numbersByKey,
      draftTimes: numbersByKey,
      costs: numbersByKey,
      sampled: number,
      reviewed: number,
      passed: number,
      policyEscapes: number,
      seriousIncidents: number,
    }),
  }),
);
