// The routes for files that are too large for an HTTP request or response body.
import * as z from "zod";
import {
  DownloadLink,
  FileDefaults,
  PresignedUpload,
  StartUploadBody,
} from "../../../../contracts/api/uploads.ts";
import { parseInput } from "../../../../contracts/invalid-input.ts";
import {
  getOriginalFileLink,
  readUploadedFile,
  startUpload,
  submitRequestFile,
} from "../../../../lib/application/requests/uploads.ts";
import { readJsonBody } from "../bodies.ts";
import { defineRoute, type Route } from "../route.ts";

export const fileRoutes: Record<string, Route> = {
  startUpload: defineRoute({
    method: "post",
    path: "/uploads",
    summary: "Get a form that uploads one large file",
    body: StartUploadBody,
    responseSchema: PresignedUpload,
    handleRequest: async (caller, request) =>
      startUpload(
        caller,
        parseInput(StartUploadBody, await readJsonBody(request), "The body").size,
      ),
  }),
  submitUpload: defineRoute({
    method: "post",
    path: "/uploads/:id/submit",
    summary: "Submit the request in an uploaded file",
    headers: { "Idempotency-Key": "The upload's id, unless given: one upload is one request." },
    body: FileDefaults,
    status: 202,
    responseSchema: z.object({ id: z.string() }),
    getLocation: ({ id }) => `/v1/requests/${id}`,
    async handleRequest(caller, request) {
      const uploadId = request.param("id");
      const defaults = parseInput(FileDefaults, await readJsonBody(request), "The body");
      const idempotencyKey = request.header("Idempotency-Key") ?? uploadId;
      return {
        id: await submitRequestFile(
          caller,
          await readUploadedFile(caller, uploadId),
          defaults,
          idempotencyKey,
        ),
      };
    },
  }),
  getFile: defineRoute({
    method: "get",
    path: "/requests/:id/file",
    summary: "Get a link to the file that a request was read from",
    responseSchema: DownloadLink,
    handleRequest: (caller, request) => getOriginalFileLink(caller, request.param("id")),
  }),
};
