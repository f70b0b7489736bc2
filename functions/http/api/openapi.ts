// Generates the OpenAPI 3.1 document from the route table and the zod contracts.
import * as z from "zod";
import { toQualifiedScope } from "../../../contracts/api/sign-in.ts";
import { BudgetView, RequestItem, RequestView, SwitchView } from "../../../contracts/api/views.ts";
import { AuditExport } from "../../../contracts/job/audit.ts";
import { DOWNLOAD_ROUTES, toPathTemplate } from "../../../contracts/purchasing/documents.ts";
import { DraftLine, DraftOrder, Finding, Verdict } from "../../../contracts/purchasing/draft.ts";
import { Order } from "../../../contracts/purchasing/order.ts";
import { Problem } from "../../../lib/runtime/problem.ts";
import { requireEnv } from "../../../lib/stores/environment.ts";
import manifest from "../../../package.json" with { type: "json" };
import type { Route } from "./route.ts";
import { SYSTEM_SCOPE_BY_OPERATION } from "./systems.ts";

/** Schemas that keep their names in the document, and therefore in a generated client. */
const NAMED_SCHEMAS = {
  AuditExport,
  BudgetView,
  DraftLine,
  DraftOrder,
  Finding,
  Order,
  Problem,
  RequestItem,
  RequestView,
  SwitchView,
  Verdict,
};

const BEARER_SCHEME = { type: "http", scheme: "bearer", bearerFormat: "JWT" };
const PATH_PARAMETER_PATTERN = /:(\w+)/g;
const SCHEMA_POINTER = "#/components/schemas/";

type Endpoint = Pick<
  Route,
  "method" | "path" | "summary" | "query" | "headers" | "body" | "uploads"
>;

function buildParameters({ path, query = {}, headers = {} }: Endpoint): object[] {
  const buildOptionalParameters = (
    location: string,
    descriptions: Record<string, string>,
  ): object[] =>
    Object.entries(descriptions).map(([name, description]) => ({
      name,
      in: location,
      description,
    }));
  return [
    ...path
      .matchAll(PATH_PARAMETER_PATTERN)
      .map(([, name]) => ({ name, in: "path", required: true })),
    ...buildOptionalParameters("query", query),
    ...buildOptionalParameters("header", headers),
  ].map((parameter) => ({ ...parameter, schema: { type: "string" } }));
}

function buildRequestBody({ body, uploads }: Endpoint): object | undefined {
  if (!body && !uploads) return undefined;
  const content = Object.entries({ ...(body && { "application/json": body }), ...uploads }).map(
    ([mediaType, schema]) => [mediaType, { schema: z.toJSONSchema(schema, { io: "input" }) }],
  );
  return { required: !body?.safeParse({}).success, content: Object.fromEntries(content) };
}

const buildResponse = (description: string, mediaType: string, $ref?: string): object => ({
  description,
  content: { [mediaType]: { schema: $ref && { $ref } } },
});

/** The ids in `registry` are JSON pointers, which zod emits unchanged as `$ref` values. */
function toComponentSchemas(registry: z.core.$ZodRegistry<{ id: string }>): object {
  const { schemas } = z.toJSONSchema(registry, {
    // Responses gain fields over time, so a generated client must accept unknown ones.
    override({ jsonSchema }) {
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return Object.fromEntries(
    Object.entries(schemas).map(([id, schema]) => [id.replace(SCHEMA_POINTER, ""), schema]),
  );
}

/** Documents `routes`, and the `DOWNLOAD_ROUTES` that the documents function serves. */
export function buildOpenApiDocument(routes: Record<string, Route>): {
  openapi: string;
  [part: string]: unknown;
} {
  const registry = z.registry<{ id: string }>();
  for (const [name, schema] of Object.entries(NAMED_SCHEMAS))
    registry.add(schema, { id: SCHEMA_POINTER + name });

  const paths: Record<string, Record<string, object>> = {};
  function addOperation(operationId: string, endpoint: Endpoint, successResponses: object): void {
    const scope = SYSTEM_SCOPE_BY_OPERATION.get(operationId);
    (paths[toPathTemplate(endpoint.path)] ??= {})[endpoint.method] = {
      operationId,
      summary: endpoint.summary,
      security: scope && [{ idToken: [] }, { systemToken: [toQualifiedScope(scope)] }],
      parameters: buildParameters(endpoint),
      requestBody: buildRequestBody(endpoint),
      responses: {
        ...successResponses,
        default: buildResponse(
          "Refused, or failed",
          "application/problem+json",
          `${SCHEMA_POINTER}Problem`,
        ),
      },
    };
  }

  for (const [operationId, route] of Object.entries(routes)) {
    const { status = 200, responseSchema } = route;
    if (!registry.has(responseSchema))
      registry.add(responseSchema, { id: `${SCHEMA_POINTER}${operationId}Answer` });
    const $ref = registry.get(responseSchema)?.id;
    addOperation(operationId, route, {
      [status]: buildResponse("Done", "application/json", $ref),
      ...(route.isAccepted && { 202: buildResponse("Accepted", "application/json", $ref) }),
    });
  }
  for (const [operationId, download] of Object.entries(DOWNLOAD_ROUTES))
    addOperation(
      operationId,
      { ...download, method: "get" },
      { 200: buildResponse("The file", download.type) },
    );

  return {
    openapi: "3.1.0",
    info: { title: manifest.name, summary: manifest.description, version: manifest.version },
    servers: [{ url: requireEnv("PUBLIC_URL") }],
    security: [{ idToken: [] }],
    paths,
    components: {
      schemas: toComponentSchemas(registry),
      securitySchemes: { idToken: BEARER_SCHEME, systemToken: BEARER_SCHEME },
    },
  };
}
