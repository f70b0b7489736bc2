// Reads a model's availability from Bedrock. It sends no prompt, because the first one would accept
// the model's licence.
import {
  BedrockClient,
  GetFoundationModelAvailabilityCommand,
  GetFoundationModelCommand,
  GetInferenceProfileCommand,
} from "@aws-sdk/client-bedrock";
import { recoverFrom } from "../../lib/aws/errors.ts";
import { CLIENT_SETTINGS } from "./deployment.ts";

export interface BedrockModel {
  /** The model's name in its quotas, such as "Anthropic Claude Haiku 5.5". */
  title: string;
  routing: "On-demand" | "Cross-region" | "Global cross-region";
  /** True if the model was named by its own id but runs only through an inference profile. */
  needsProfile: boolean;
  /** Which of `agreement`, `authorization`, `entitlement` and `region` the account lacks. */
  missingAccess: string[];
}

/** Ignores Bedrock's errors for an unknown or malformed id. */
const ignoreUnknownId = recoverFrom(
  ["ResourceNotFoundException", "ValidationException"],
  undefined,
);

const getIdFromArn = (arn: string): string => arn.slice(arn.lastIndexOf("/") + 1);

/**
 * Looks up `id`, which names a model or an inference profile.
 * Returns `undefined` if `region` has no such model.
 */
export async function describeBedrockModel(
  id: string,
  region: string,
): Promise<BedrockModel | undefined> {
  const client = new BedrockClient({ ...CLIENT_SETTINGS, region });
  const profile = await client
    .send(new GetInferenceProfileCommand({ inferenceProfileIdentifier: id }))
    .catch(ignoreUnknownId);
  const arns = profile?.models?.flatMap(({ modelArn }) => modelArn ?? []) ?? [];
  const modelId = getIdFromArn(arns[0] ?? id);
  const model = await client
    .send(new GetFoundationModelCommand({ modelIdentifier: modelId }))
    .catch(ignoreUnknownId);
  const details = model?.modelDetails;
  const access =
    details &&
    (await client
      .send(new GetFoundationModelAvailabilityCommand({ modelId }))
      .catch(ignoreUnknownId));
  if (!access) return undefined;

  const accessChecks = {
    agreement: access.agreementAvailability?.status === "AVAILABLE",
    authorization: access.authorizationStatus === "AUTHORIZED",
    entitlement: access.entitlementAvailability === "AVAILABLE",
    region: access.regionAvailability === "AVAILABLE",
  };
  // A global profile lists its model under an ARN with no region.
  const isGlobal = arns.some((arn) => arn.includes(":bedrock:::"));
  return {
    title: `${details.providerName} ${details.modelName}`,
    routing: isGlobal ? "Global cross-region" : arns.length > 1 ? "Cross-region" : "On-demand",
    needsProfile: !profile && !details.inferenceTypesSupported?.includes("ON_DEMAND"),
    missingAccess: Object.entries(accessChecks).flatMap(([name, isGranted]) =>
      isGranted ? [] : [name],
    ),
  };
}
