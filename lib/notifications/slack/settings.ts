import * as z from "zod";
import { readSecret } from "../../stores/secrets.ts";

const SlackSettings = z.object({
  botToken: z.string().trim().min(1),
  signingSecret: z.string().trim().min(1),
  /** `botToken` is sent to this URL, so plain HTTP is allowed only on loopback. */
  apiUrl: z
    .url()
    .regex(/^(https:\/\/|http:\/\/127\.0\.0\.1(:\d+)?(\/|$))/, "must be https, or on 127.0.0.1")
    .optional(),
});
export type SlackSettings = z.infer<typeof SlackSettings>;

/** Slack is disabled if `signingSecret` is empty, regardless of the secret's other fields. */
const SlackSecret = z
  .looseObject({ signingSecret: z.string().trim().nullish() })
  .transform((secret): unknown => (secret.signingSecret ? secret : undefined))
  .pipe(SlackSettings.optional());

/** Returns `undefined` if the company does not use Slack. */
export const readSlackSettings = (): Promise<SlackSettings | undefined> =>
  readSecret("slack", SlackSecret);
