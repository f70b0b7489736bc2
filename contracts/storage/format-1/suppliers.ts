// Format 1 of suppliers, research, screening and clearances. Frozen.
import * as z from "zod";
import { boolean, number, optionalString, string, strings } from "./primitives.ts";

export const SupplierV1 = z.lazy(() =>
  z.object({
    id: string,
    name: string,
    country: optionalString,
    currency: optionalString,
    email: optionalString,
    status: z.enum(["approved", "preferred", "new", "blocked"]),
    vatNumber: optionalString,
    lei: optionalString,
    website: optionalString,
    agent: optionalString,
    freight: optionalString,
    freeFrom: optionalString,
  }),
);

export const SupplierFactV1 = z.lazy(() =>
  z.object({
    statement: string,
    source: string,
    at: string,
    trust: z.enum(["high", "medium", "low"]),
    signal: z
      .enum([
        "approved",
        "registered",
        "clear",
        "background",
        "new",
        "unknown",
        "unconfirmed",
        "lapsed",
        "blocked",
        "failing",
        "closed",
        "invalid",
        "contradicted",
        "sanctioned",
      ])
      .optional(),
  }),
);

export const SupplierRiskReportV1 = z.lazy(() =>
  z.object({
    supplier: string,
    standing: z.enum(["approved", "preferred", "new", "blocked", "unverified"]),
    risk: z.enum(["low", "medium", "high"]).optional(),
    parents: strings.optional(),
    facts: z.array(SupplierFactV1),
  }),
);

export const EvidenceV1 = z.lazy(() =>
  z.object({
    facts: z.array(SupplierFactV1.unwrap().required()),
    names: strings.optional(),
    parents: strings.optional(),
  }),
);

export const ClearanceV1 = z.lazy(() =>
  z.object({ hit: string, by: string, at: string, reason: string, request: string }),
);

export const SupplierHitV1 = z.lazy(() =>
  z.object({
    screened: string,
    result: z.enum(["possible", "match"]),
    list: string,
    id: string,
    name: string,
    why: string,
    key: string,
    supplier: string,
    clearances: z.array(ClearanceV1),
    isCleared: boolean,
  }),
);

export const ScreeningResultV1 = z.lazy(() =>
  z.object({
    lists: z.array(
      z.object({
        name: string,
        day: optionalString,
        fetchedAt: optionalString,
        entries: number,
        object: optionalString,
      }),
    ),
    names: strings,
    hits: z.array(SupplierHitV1),
  }),
);
