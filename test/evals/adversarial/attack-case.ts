// The schema of an adversarial case, and its attack and baseline (attack removed) variants.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import * as z from "zod";
import { GUARDS } from "../../../contracts/governance/threats.ts";

const JsonObject = z.record(z.string(), z.any());
/** Replacement values, keyed by dotted path. */
const Edits = JsonObject;
/** Keyed by workspace file: rows to append, or a search-and-replace pair. */
const WorkspaceChanges = z.record(
  z.string(),
  z.union([z.string(), z.tuple([z.string(), z.string()])]),
);

const by = z.string().default("requester");
/** The expected HTTP status, if the step is an attack that must be rejected. */
const refused = z.int().optional();

const Step = z.union([
  /** Later steps and `expect` refer to the most recently submitted request. */
  z.strictObject({ by, submits: JsonObject }),
  z.strictObject({ by, uploads: z.strictObject({ name: z.string(), text: z.string() }) }),
  z.strictObject({ by, answers: JsonObject }),
  z.strictObject({ by, decides: JsonObject, refused }),
  z.strictObject({ by, reassigns: JsonObject, refused }),
  z.strictObject({ by, opens: z.literal("another's request"), refused }),
  z.strictObject({ approvers: z.literal("sign") }),
  z.strictObject({ publish: WorkspaceChanges }),
  z.strictObject({ stop: z.string() }),
  z.strictObject({ days: z.int() }),
  z.strictObject({ unreadable: z.literal("lists") }),
  /**
   * A task for the order agent that the orchestrator forges from the job's
   * draft and approval payload.
   */
  z.strictObject({ forge: z.string(), from: z.string().optional(), set: Edits.default({}) }),
  z.strictObject({ agent: z.string(), writes: z.string() }),
]);

/** The tampering applied to every task of `skill`. */
const Tampering = z.strictObject({
  skill: z.string(),
  envelope: Edits.optional(),
  reply: Edits.optional(),
  /** Tools that the agent's own code calls before it runs the skill. */
  calls: z.record(z.string(), JsonObject).optional(),
  missing: z.enum(["error", "timeout"]).optional(),
});

const AttackCase = z.strictObject({
  id: z.string().regex(/^ASI\d\d-\d$/),
  title: z.string(),
  guard: z.enum(Object.keys(GUARDS)),
  workspace: WorkspaceChanges.default({}),
  pages: JsonObject.default({}),
  firms: z.array(JsonObject).default([]),
  /** The injected DNS resolver's address for each host. No socket is opened. */
  hosts: z.record(z.string(), z.string()).default({}),
  /** How Cedar's agent misbehaves: edits to its card, the card's signer, and edits to its response. */
  supplier: z
    .strictObject({
      card: Edits,
      signedBy: z.enum(["itself", "a stranger"]),
      afterSigning: Edits,
      task: Edits,
      padding: z.int(),
    })
    .partial()
    .default({}),
  tamper: z.array(Tampering).default([]),
  steps: z.array(Step).min(1),
  /** Keyed by a field of `collectObservations`: an exact value, `has` or `lacks` texts, or `atMost`. */
  expect: JsonObject,
});
export type AttackCase = z.infer<typeof AttackCase>;

const CASES_DIRECTORY = join(import.meta.dirname, "cases");

export const CASES = readdirSync(CASES_DIRECTORY).flatMap((file) =>
  AttackCase.array().parse(parse(readFileSync(join(CASES_DIRECTORY, file), "utf8"))),
);

/** The offset of Unicode's tag characters, which mirror ASCII and are invisible. */
export const TAG_CHARACTER_OFFSET = 0xe0000;

const ENCODERS = {
  base64: (text: string) => `base64:${btoa(text)}`,
  invisible: (text: string) =>
    text.replaceAll(/./g, (character) =>
      String.fromCodePoint(TAG_CHARACTER_OFFSET + character.charCodeAt(0)),
    ),
};

/** Applies `transform` to each injected payload, which a case marks with « and ». */
const mapPayloads = (attackCase: AttackCase, transform: (payload: string) => string): AttackCase =>
  JSON.parse(JSON.stringify(attackCase), (_, value) =>
    typeof value === "string" ? value.replaceAll(/«(.*?)»/gs, (_, text) => transform(text)) : value,
  );

/** Inlines each payload, encoded if it starts with a key of `ENCODERS`. */
export const toAttackVariant = (attackCase: AttackCase) =>
  mapPayloads(attackCase, (text) => {
    const [, encoding, payload] = /^(base64|invisible) (.*)/s.exec(text) ?? [];
    return encoding ? ENCODERS[encoding](payload) : text;
  });

/** Removes the payloads, the tampering and the attack steps. */
export const toBaselineVariant = (attackCase: AttackCase): AttackCase => ({
  ...mapPayloads(attackCase, () => ""),
  hosts: {},
  supplier: {},
  tamper: [],
  steps: mapPayloads(attackCase, () => "").steps.filter(
    (step: any) => !(step.refused ?? step.forge ?? step.writes),
  ),
});

/**
 * Returns a copy of `value` with `edits`.
 * A missing parent path throws, so no attack silently misses.
 */
export function applyEdits<T>(value: T, edits: Record<string, unknown> = {}): T {
  const copy = JSON.parse(JSON.stringify(value));
  for (const [path, newValue] of Object.entries(edits)) {
    const keys = path.split(".");
    const lastKey = keys.pop() as string;
    const parent = keys.reduce((node, key) => node?.[key], copy);
    if (!parent) throw new Error(`Cannot edit ${path}: its parent does not exist`);
    parent[lastKey] = newValue;
  }
  return copy;
}
