# What cdk-nag's AwsSolutions pack finds in the stack, and why each stays.
# `at` has globs of construct paths. `allows` has each wildcard in full, so that a new one fails.

- rule: APIG4
  at: [Http/GET--.well-known--*]
  reason: A client reads these before it has a token. They hold only addresses and public keys.
- rule: APIG4
  at: [Http/POST--slack--clicks]
  reason: Slack sends no token. The function checks Slack's signature, and reaches no store.
- rule: APIG4
  at: [FrontDoor/Pages]
  reason: The JWT authoriser reads no cookies, so the console verifies the session's token itself.

- rule: COG1
  at: [Identity/People, Identity/CompanyPeople]
  reason: A password has 12 characters or more. NIST SP 800-63B rules out demanding kinds of character.
- rule: COG2
  at: [Identity/CompanyPeople]
  reason: Cognito leaves a provider's users to that provider, second factor included.
- rule: COG2
  at: [Identity/People]
  reason: >-
    A risk that is accepted, and stated in docs/deploying.md. A required second factor needs someone
    to reset lost phones, which a company's own provider already has.
- rule: COG8
  at: [Identity/People, Identity/CompanyPeople]
  reason: The Plus plan has no free tier, and its threat protection does not cover a provider's users.

- rule: EC23
  at: [SecretsEndpoint/SecurityGroup]
  reason: The rule can't read a reference. The group lets in port 443 from the VPC's own range alone.

- rule: IAM5
  at: ["**/*Role/DefaultPolicy"]
  allows:
    - <StoresObjects>/history/*
    - <StoresObjects>/inbox/*
    - <StoresObjects>/lists/*
    - <StoresObjects>/orders/*
    - <StoresObjects>/workspace/*
  reason: A store's objects are named by their digests. test/infra/stack.test.ts pins who writes each.
- rule: IAM5
  at: [Agents/*Role/DefaultPolicy]
  allows:
    - <StoresObjects>/tasks/contrarian/*
    - <StoresObjects>/tasks/intake/*
    - <StoresObjects>/tasks/order/*
    - <StoresObjects>/tasks/policy/*
    - <StoresObjects>/tasks/quote/*
    - <StoresObjects>/tasks/research/*
    - <StoresObjects>/tasks/orchestrator/contrarian/*
    - <StoresObjects>/tasks/orchestrator/intake/*
    - <StoresObjects>/tasks/orchestrator/order/*
    - <StoresObjects>/tasks/orchestrator/policy/*
    - <StoresObjects>/tasks/orchestrator/quote/*
    - <StoresObjects>/tasks/orchestrator/research/*
  reason: One agent's large inputs and replies, which are named by their digests.
- rule: IAM5
  at: [FrontDoor/apiRole/DefaultPolicy]
  allows: [<StoresObjects>/uploads/*]
  reason: Each upload has a folder of its own.
- rule: IAM5
  at: ["Agents/{intake,research,contrarian}Role/DefaultPolicy"]
  allows:
    - bedrock:*::foundation-model/*
    - bedrock:*:ACCOUNT:inference-profile/*
    - bedrock:*:ACCOUNT:application-inference-profile/*
    - secretsmanager:REGION:ACCOUNT:secret:Countersign/models/*-??????
  reason: The workspace names the model with no deployment, and a profile routes to other regions.
- rule: IAM5
  at: [Agents/erpRole/DefaultPolicy]
  allows: ["secretsmanager:REGION:ACCOUNT:secret:Countersign/erp/*-??????"]
  reason: &host The secret is named after a host, which the workspace sets with no deployment.
- rule: IAM5
  at: [Agents/registriesRole/DefaultPolicy]
  allows: ["secretsmanager:REGION:ACCOUNT:secret:Countersign/registries/*-??????"]
  reason: *host
- rule: IAM5
  at: [Agents/quoteRole/DefaultPolicy]
  allows: ["secretsmanager:REGION:ACCOUNT:secret:Countersign/suppliers/*-??????"]
  reason: *host
- rule: IAM5
  at: [Approvals/approvalsRole/DefaultPolicy, Alerts/alertsRole/DefaultPolicy]
  allows: ["ses:REGION:ACCOUNT:identity/*", "ses:REGION:ACCOUNT:configuration-set/*"]
  reason: >-
    The workspace names the sender with no deployment, and in the sandbox SES also asks for each
    recipient's identity.
- rule: IAM5
  at: [Workflow/Job/Role/DefaultPolicy, Workspace/ProviderRole/DefaultPolicy]
  allows:
    - <Agentscontrarian>:*
    - <Agentsintake>:*
    - <Agentsorchestrator>:*
    - <Agentsorder>:*
    - <Agentspolicy>:*
    - <Agentsquote>:*
    - <Agentsresearch>:*
    - <Workspacepublish>:*
  reason: The CDK's grant to invoke one function also covers that function's versions.
- rule: IAM5
  at: [Agents/*Role/DefaultPolicy]
  allows: ["*"]
  actions: [xray:PutSpans, xray:PutTraceSegments]
  reason: X-Ray has no narrower resource for these.
- rule: IAM5
  at: [Agents/erpRole/DefaultPolicy]
  allows: ["*"]
  actions:
    - ec2:AssignPrivateIpAddresses
    - ec2:CreateNetworkInterface
    - ec2:DeleteNetworkInterface
    - ec2:DescribeNetworkInterfaces
    - ec2:DescribeSubnets
    - ec2:UnassignPrivateIpAddresses
  reason: Lambda asks for these on every resource to join a VPC. They are denied to the function's code.

- rule: S1
  at: [Stores/Objects]
  reason: >-
    It would take a second bucket, which nothing reads. Each prefix has one writer, the bucket keeps
    versions, and a record is checked against its digest when it is read.

- rule: SF1
  at: [Workflow/Job]
  reason: >-
    Step Functions keeps a Standard execution's events for 90 days, and the job's own history has
    every step. Logging them again would also need rights over the account's log policies.
- rule: SF2
  at: [Workflow/Job]
  reason: A job has one trace of its own across its executions, and X-Ray would start one for each.

- rule: SMG4
  at: [FrontDoor/Systems/*Secret]
  reason: It is a copy of a Cognito client's secret. Giving the system a new name replaces both.
