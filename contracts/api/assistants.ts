// The endpoints for a company's other assistants, and the operations that they may call.
import * as z from "zod";
import { AnswersBody, Submission } from "../job/inputs.ts";
import { Amount, createTextSchema, Currency, Name } from "../values.ts";
import { SIGN_IN_METADATA_PATH } from "./sign-in.ts";
import { RequestView } from "./views.ts";

/** The name of the assistants' Cognito client, and of their key in the CDK context. */
export const ASSISTANTS_CLIENT_NAME = "assistants";

export const GATEWAY_PATHS = { mcp: "/mcp", a2a: "/a2a" } as const;
export const AGENT_CARD_PATH = "/.well-known/agent-card.json";
export const AGENT_CARD_JWKS_PATH = "/.well-known/jwks.json";

/** RFC 9728 appends `resourcePath` to the well-known path. */
export const buildMetadataPath = (resourcePath: string): string =>
  SIGN_IN_METADATA_PATH + resourcePath;

/** The minimum OAuth scopes that reveal the person's email address. */
export const ASSISTANT_SCOPES = ["openid", "email"];

const CatalogueItem = z.object({
  sku: Name,
  description: z.string(),
  supplier: Name,
  unit: z.string(),
  unitPrice: Amount,
  currency: Currency,
  smallestOrder: Amount,
  pack: Amount.optional().describe("It is sold in multiples of this."),
});

/** The view of a request that is returned to an assistant. */
export const RequestProgress = RequestView.pick({
  id: true,
  title: true,
  status: true,
  reason: true,
  revision: true,
  waitingOn: true,
  questions: true,
  drafts: true,
  baseNet: true,
  verdict: true,
  approvers: true,
  orders: true,
}).extend({
  url: z.string().describe("Its page, where people decide on it."),
  text: z.string().describe("The same, in words."),
});
export type RequestProgress = z.infer<typeof RequestProgress>;

const RequestId = createTextSchema(100).describe("The request's id.");

/** The input and output schemas of each operation. */
export const ASSISTANT_OPERATIONS = {
  search: {
    input: z.strictObject({
      query: createTextSchema(200).describe("An item's name, SKU or category."),
    }),
    output: z.object({ items: z.array(CatalogueItem) }),
  },
  submit: {
    input: z.strictObject({
      key: createTextSchema(200).describe(
        "A new UUID for each purchase, and the same one for a retry.",
      ),
      request: Submission,
    }),
    output: RequestProgress,
  },
  answer: {
    input: z.strictObject({ id: RequestId, ...AnswersBody.shape }),
    output: RequestProgress,
  },
  /** An answer without a question id. */
  reply: {
    input: z.strictObject({ id: RequestId, text: createTextSchema(2000) }),
    output: RequestProgress,
  },
  follow: { input: z.strictObject({ id: RequestId }), output: RequestProgress },
};
export type AssistantOperation = keyof typeof ASSISTANT_OPERATIONS;
export type OperationInput<E extends AssistantOperation> = z.infer<
  (typeof ASSISTANT_OPERATIONS)[E]["input"]
>;
export type OperationOutput<E extends AssistantOperation> = z.infer<
  (typeof ASSISTANT_OPERATIONS)[E]["output"]
>;

/** The gateway's call to the backend. It names no person: the backend resolves `token` itself. */
export const BackendCall = z.strictObject({
  token: z.string(),
  /** The name of the operation. */
  errand: z.enum(Object.keys(ASSISTANT_OPERATIONS) as AssistantOperation[]),
  input: z.unknown(),
});
export type BackendCall = z.infer<typeof BackendCall>;
