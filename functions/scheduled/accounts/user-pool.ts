// A client for the Cognito user pool. Every operation is safe to repeat.
import { randomBytes } from "node:crypto";
import {
  AdminCreateUserCommand,
  AdminDisableUserCommand,
  AdminEnableUserCommand,
  AdminSetUserPasswordCommand,
  CognitoIdentityProviderClient,
  paginateListUsers,
  type UserType,
} from "@aws-sdk/client-cognito-identity-provider";
import { createClientConfig } from "../../../lib/aws/client-config.ts";
import type { Account } from "./plan.ts";

/** `AdminCreateUser` sends the invitation before it responds. */
const TIMEOUT_MS = 15_000;

/** SDK retries are disabled, because the next sync run is the only retry layer. */
const client = new CognitoIdentityProviderClient(
  createClientConfig({ timeoutMs: TIMEOUT_MS, maxAttempts: 1 }),
);

export interface UserPool {
  listAccounts(): Promise<Account[]>;
  /** Returns false if Cognito's daily email quota is exhausted. */
  invite(email: string): Promise<boolean>;
  /** Sets a random password, so that the mailbox's owner can choose one by a password reset. */
  release(email: string): Promise<void>;
  disable(email: string): Promise<void>;
  enable(email: string): Promise<void>;
}

const toAccount = (user: UserType): Account => ({
  email: user.Attributes?.find(({ Name }) => Name === "email")?.Value?.toLowerCase() ?? "",
  isEnabled: user.Enabled === true,
  isInvited: user.UserStatus === "FORCE_CHANGE_PASSWORD",
  createdAt: Number(user.UserCreateDate),
  modifiedAt: Number(user.UserLastModifiedDate),
});

export function createUserPoolClient(UserPoolId: string, abortSignal: AbortSignal): UserPool {
  const options = { abortSignal };

  async function listAccounts(): Promise<Account[]> {
    const pages = await Array.fromAsync(paginateListUsers({ client }, { UserPoolId }, options));
    return pages.flatMap(({ Users = [] }) => Users.map(toAccount));
  }

  async function setRandomPassword(Username: string): Promise<void> {
    // The suffix satisfies any character class requirement of the password policy.
    const Password = `${randomBytes(32).toString("hex")}aA1!`;
    const input = { UserPoolId, Username, Password, Permanent: true };
    await client.send(new AdminSetUserPasswordCommand(input), options);
  }

  async function inviteUser(Username: string): Promise<boolean> {
    const command = new AdminCreateUserCommand({
      UserPoolId,
      Username,
      // The password is sent only to this address, so signing in verifies the address.
      UserAttributes: [
        { Name: "email", Value: Username },
        { Name: "email_verified", Value: "true" },
      ],
      DesiredDeliveryMediums: ["EMAIL"],
    });
    try {
      await client.send(command, options);
      return true;
    } catch (error) {
      const { name } = error as Error;
      // `ListUsers` is eventually consistent, and can omit an account that was just created.
      if (name === "UsernameExistsException") return true;
      if (name !== "LimitExceededException" && name !== "CodeDeliveryFailureException") throw error;
      // Cognito does not report whether it created the account. If it did, nobody has the password.
      await setRandomPassword(Username).catch((cause: Error) => {
        if (cause.name !== "UserNotFoundException") throw cause;
      });
      if (name === "LimitExceededException") return false;
      throw error;
    }
  }

  return {
    listAccounts,
    invite: inviteUser,
    release: setRandomPassword,
    async disable(Username) {
      // The address may be reassigned later, so the old password must not survive re-enabling.
      await setRandomPassword(Username);
      await client.send(new AdminDisableUserCommand({ UserPoolId, Username }), options);
    },
    async enable(Username) {
      await client.send(new AdminEnableUserCommand({ UserPoolId, Username }), options);
    },
  };
}
