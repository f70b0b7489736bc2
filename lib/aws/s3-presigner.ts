// Presigned forms and URLs for the public S3 `endpoint`. Signing sends no request.
import { GetObjectCommand, type GetObjectCommandInput, S3Client } from "@aws-sdk/client-s3";
import {
  createPresignedPost,
  type PresignedPost,
  type PresignedPostOptions,
} from "@aws-sdk/s3-presigned-post";
import { getSignedUrl } from "@aws-sdk/s3-request-presigner";
import { createClientConfig } from "./client-config.ts";

const createClient = (endpoint: string): S3Client =>
  new S3Client({ ...createClientConfig(), endpoint });

export const presignUploadForm = (
  endpoint: string,
  options: PresignedPostOptions,
): Promise<PresignedPost> => createPresignedPost(createClient(endpoint), options);

export const presignDownloadUrl = (
  endpoint: string,
  input: GetObjectCommandInput,
  expiresInSeconds: number,
): Promise<string> =>
  getSignedUrl(createClient(endpoint), new GetObjectCommand(input), {
    expiresIn: expiresInSeconds,
  });
