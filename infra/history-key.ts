import { RemovalPolicy } from "aws-cdk-lib";
import { AnyPrincipal, Effect, PolicyStatement } from "aws-cdk-lib/aws-iam";
import { Key, KeySpec, KeyUsage } from "aws-cdk-lib/aws-kms";
import { Construct } from "constructs";
import { HISTORY_KEY_CONFIG } from "../contracts/job/audit.ts";
import type { Service } from "./service.ts";

interface HistoryKeyProps {
  /** The functions that write a job's history. */
  signers: Service[];
  /** The functions that serve the public key. */
  readers: Service[];
}

/** The key that signs every job history record. Like the histories, it outlives the stack. */
export class HistoryKey extends Construct {
  constructor(scope: Construct, id: string, { signers, readers }: HistoryKeyProps) {
    super(scope, id);
    const key = new Key(this, "Key", {
      description: "Signs countersign's job histories",
      keySpec: KeySpec[HISTORY_KEY_CONFIG.spec],
      keyUsage: KeyUsage.SIGN_VERIFY,
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });
    // An explicit deny overrides every IAM policy and grant, including an administrator's.
    const signerRoleArns = new Set(signers.map(({ role }) => role?.roleArn));
    key.addToResourcePolicy(
      new PolicyStatement({
        effect: Effect.DENY,
        principals: [new AnyPrincipal()],
        actions: ["kms:Sign"],
        resources: ["*"],
        conditions: { ArnNotEquals: { "aws:PrincipalArn": [...signerRoleArns] } },
      }),
    );
    for (const signer of signers) signer.allowActions(["kms:Sign"], [key.keyArn]);
    for (const service of [...signers, ...readers]) {
      service.addEnvironment("HISTORY_KEY", key.keyArn);
      service.allowActions(["kms:GetPublicKey"], [key.keyArn]);
    }
  }
}
