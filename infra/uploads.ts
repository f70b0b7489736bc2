import { Aws, Duration } from "aws-cdk-lib";
import { PolicyStatement } from "aws-cdk-lib/aws-iam";
import { Construct } from "constructs";
import { UPLOAD_TTL_DAYS, UPLOADS_PREFIX } from "../contracts/api/uploads.ts";
import type { Service } from "./service.ts";
import type { Stores } from "./stores.ts";

interface UploadsProps {
  stores: Stores;
  /** The functions that sign upload forms and download links, and read uploaded files. */
  signers: Service[];
}

/** Storage for uploads that await submission. A form POST is a navigation, so it needs no CORS. */
export class Uploads extends Construct {
  constructor(scope: Construct, id: string, { stores, signers }: UploadsProps) {
    super(scope, id);
    const { bucket } = stores;
    bucket.addLifecycleRule({
      prefix: UPLOADS_PREFIX,
      expiration: Duration.days(UPLOAD_TTL_DAYS),
      // In a versioned bucket, expiry only adds a delete marker.
      // One day is the minimum before deletion.
      noncurrentVersionExpiration: Duration.days(1),
    });
    for (const signer of signers) {
      signer.addEnvironment("PUBLIC_S3_URL", `https://s3.${Aws.REGION}.${Aws.URL_SUFFIX}`);
      stores.grantObjects(signer, UPLOADS_PREFIX, "s3:PutObject", "s3:GetObject");
      signer.addToRolePolicy(
        new PolicyStatement({
          actions: ["s3:ListBucket"],
          resources: [bucket.bucketArn],
          conditions: { StringLike: { "s3:prefix": `${UPLOADS_PREFIX}*` } },
        }),
      );
    }
  }
}
