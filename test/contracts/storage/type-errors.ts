// Compiled by stored-type.test.ts. An expected error that does not occur fails the compilation.
import * as z from "zod";
import { defineStoredType } from "../../../contracts/storage/stored-type.ts";

const Line = z.object({ sku: z.string(), note: z.string().optional() });
const Drafted = z.object({ type: z.literal("drafted"), lines: z.array(Line) });
const Released = z.object({ type: z.literal("released") });
const events = defineStoredType("event", z.discriminatedUnion("type", [Drafted, Released]));
type JobEvent<DomainLine> = { type: "drafted"; lines: DomainLine[] } | { type: "released" };

events.bindTo<JobEvent<{ sku: string; note?: string }>>();
// @ts-expect-error The domain type gained a required field.
events.bindTo<JobEvent<{ sku: string; note?: string; periods: number }>>();
// @ts-expect-error The domain type gained an optional field.
events.bindTo<JobEvent<{ sku: string; note?: string; periods?: number }>>();
// @ts-expect-error The domain type lost a required field.
events.bindTo<JobEvent<{ note?: string }>>();
// @ts-expect-error The domain type lost an optional field.
events.bindTo<JobEvent<{ sku: string }>>();
// @ts-expect-error An optional field became required.
events.bindTo<JobEvent<{ sku: string; note: string }>>();
// @ts-expect-error The domain type gained a variant.
events.bindTo<JobEvent<{ sku: string; note?: string }> | { type: "held" }>();

const lines = defineStoredType("line", Line);
const LineV2 = Line.extend({ periods: z.number() });
lines
  .addFormat(LineV2, { upcast: (line) => ({ ...line, periods: 1 }) })
  .bindTo<{ sku: string; note?: string; periods: number }>();
// @ts-expect-error The upcaster does not fill in `periods`.
lines.addFormat(LineV2, { upcast: (line) => line });

// Both sides are inferred by zod, and nested deeper than the compiler compares mapped types.
const wrapLine = <Schema extends z.ZodType>(line: Schema) =>
  z.object({ events: z.array(z.object({ drafts: z.array(z.object({ lines: z.array(line) })) })) });
const records = defineStoredType("record", wrapLine(Line));
const SameRecord = wrapLine(Line.strict());
const WiderRecord = wrapLine(Line.extend({ periods: z.number().optional() }));
records.bindTo<z.output<typeof SameRecord>>();
// @ts-expect-error A deeply nested type gained an optional field.
records.bindTo<z.output<typeof WiderRecord>>();
