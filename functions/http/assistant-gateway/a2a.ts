// The A2A server. Every call responds immediately with the task's current state.
import { randomUUID } from "node:crypto";
import { A2A_VERSION_HEADER, Message, type Part, type Task } from "@a2a-js/sdk";
import * as errors from "@a2a-js/sdk/errors";
import {
  type A2ARequestHandler,
  JsonRpcTransportHandler,
  ServerCallContext,
  validateVersion,
} from "@a2a-js/sdk/server";
import { HTTPException } from "hono/http-exception";
import * as z from "zod";
import type { BackendClient } from "./backend-client.ts";
import { buildAgentCard } from "./card.ts";
import { parseTaskId, toA2aTask, toDataPart } from "./task.ts";

/** A2A uses the same error for a task that does not exist and for another caller's task. */
function toA2aError(error: unknown): unknown {
  if (!(error instanceof HTTPException)) return error;
  const { status, message } = error;
  if (status === 403 || status === 404) return new errors.TaskNotFoundError(message);
  if (status === 409) return new errors.UnsupportedOperationError(message);
  return status < 500 ? new errors.RequestMalformedError(message) : error;
}

/** Returns the data part's fields, plus the text parts as `text`. Throws rather than drop a part. */
function parseMessageParts(parts: Part[]): Record<string, unknown> {
  const selectValues = (kind: string): unknown[] =>
    parts.flatMap(({ content }) => (content?.$case === kind ? [content.value] : []));
  const [texts, data] = [selectValues("text"), selectValues("data")];
  if (texts.length + data.length < parts.length)
    throw new errors.ContentTypeNotSupportedError(
      "Send text or data. A file goes to /v1/requests.",
    );
  const [fields] = z.tuple([z.looseObject({}).optional()]).safeParse(data).data ?? [null];
  if (fields === null || (texts.length > 0 && fields?.text !== undefined))
    throw new errors.RequestMalformedError(
      "Send at most one data part: an object with no second text.",
    );
  return texts.length > 0 ? { ...fields, text: texts.join("\n") } : { ...fields };
}

async function handleMessage(
  backend: BackendClient,
  message: Message | undefined,
): Promise<Message | Task> {
  if (!message?.messageId)
    throw new errors.RequestMalformedError("Send a message with a messageId.");
  const { messageId, taskId, contextId, parts } = message;
  const content = parseMessageParts(parts);
  if (taskId) {
    const { id, context = id } = parseTaskId(taskId);
    if (contextId && contextId !== context)
      throw new errors.RequestMalformedError(`That task's contextId is ${context}.`);
    const operation = "answers" in content ? "answer" : "reply";
    return toA2aTask(await backend.runOperation(operation, { ...content, id }), context);
  }
  if (!("query" in content))
    return toA2aTask(
      await backend.runOperation("submit", { key: messageId, request: content }),
      contextId,
    );
  return Message.fromJSON({
    messageId: randomUUID(),
    contextId: contextId || randomUUID(),
    role: "ROLE_AGENT",
    parts: [toDataPart(await backend.runOperation("search", content))],
  });
}

function throwUnsupportedOperation(): never {
  throw new errors.UnsupportedOperationError("Use SendMessage, and poll with GetTask.");
}

function throwPushNotSupported(): never {
  throw new errors.PushNotificationNotSupportedError("Poll with GetTask.");
}

function createRequestHandler(backend: BackendClient): A2ARequestHandler {
  const translateErrors = <T>(promise: Promise<T>): Promise<T> =>
    promise.catch((error: unknown) => Promise.reject(toA2aError(error)));
  return {
    getAgentCard: async () => buildAgentCard(),
    sendMessage: ({ message, configuration }) =>
      configuration?.taskPushNotificationConfig
        ? throwPushNotSupported()
        : translateErrors(handleMessage(backend, message)),
    async getTask({ id: taskId }) {
      const { id, context } = parseTaskId(taskId);
      return toA2aTask(await translateErrors(backend.runOperation("follow", { id })), context);
    },
    async cancelTask({ id: taskId }) {
      const { url } = await translateErrors(
        backend.runOperation("follow", { id: parseTaskId(taskId).id }),
      );
      throw new errors.TaskNotCancelableError(`Only a person cancels a request, at ${url}`);
    },
    listTasks: throwUnsupportedOperation,
    sendMessageStream: throwUnsupportedOperation,
    resubscribe: throwUnsupportedOperation,
    getAuthenticatedExtendedAgentCard: throwUnsupportedOperation,
    createTaskPushNotificationConfig: throwPushNotSupported,
    getTaskPushNotificationConfig: throwPushNotSupported,
    listTaskPushNotificationConfigs: throwPushNotSupported,
    deleteTaskPushNotificationConfig: throwPushNotSupported,
  };
}

const INVALID_REQUEST = { code: -32_600, message: "The body must be a JSON-RPC call." };

/** Handles one JSON-RPC call. */
export async function serveA2a(request: Request, backend: BackendClient): Promise<Response> {
  const text = await request.clone().text();
  // The SDK throws on the body `null`, but returns an error response for any other invalid call.
  if (text.trim() === "null")
    return Response.json({ jsonrpc: "2.0", id: null, error: INVALID_REQUEST });
  try {
    // A call with no version header uses protocol 0.3.
    validateVersion(request.headers.get(A2A_VERSION_HEADER) ?? "0.3", buildAgentCard(), "JSONRPC");
  } catch (error) {
    const { id = null } = Object(await request.json().catch(() => ({}))) as { id?: unknown };
    return Response.json({ jsonrpc: "2.0", id, error: errors.toJsonRpcError(error) });
  }
  const transport = new JsonRpcTransportHandler(createRequestHandler(backend));
  return Response.json(await transport.handle(text, new ServerCallContext()));
}
