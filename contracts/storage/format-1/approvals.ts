// Format 1 of the stores that the approvals function writes. Frozen.
import * as z from "zod";
import { number, optionalString, string } from "./primitives.ts";

export const DeliveryV1 = z.lazy(() =>
  z.object({
    notice: string,
    person: string,
    channel: string,
    at: string,
    status: z.enum(["sent", "failed", "skipped"]),
    error: optionalString,
    retryAt: optionalString,
    posted: z.object({ channel: string, ts: string, about: string, heard: number }).optional(),
  }),
);

export const TaskTokenV1 = z.lazy(() => z.object({ token: string, rank: number }));

export const ExecutionV1 = z.lazy(() => z.object({ number }));
