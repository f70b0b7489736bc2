// Emulates Cognito's user API in memory. It sends no mail, because local sign-in needs no password.
import { randomUUID } from "node:crypto";
import type { Clock } from "./clock.ts";
import { ServiceError } from "./endpoint.ts";

const PAGE_SIZE = 60;

interface User {
  Username: string;
  Attributes: { Name: string; Value: string }[];
  Enabled: boolean;
  UserStatus: "FORCE_CHANGE_PASSWORD" | "CONFIRMED";
  /** Both dates are in epoch seconds. */
  UserCreateDate: number;
  UserLastModifiedDate: number;
}

interface UserRequest {
  Username: string;
}

export class UserPool {
  /** Keyed by e-mail address. */
  readonly users = new Map<string, User>();
  /** The recipient of each invitation that Cognito would have sent. */
  readonly invitations: string[] = [];
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  ListUsers({ PaginationToken = "0" }: { PaginationToken?: string }): object {
    const end = Number(PaginationToken) + PAGE_SIZE;
    return {
      Users: [...this.users.values()].slice(end - PAGE_SIZE, end),
      PaginationToken: end < this.users.size ? String(end) : undefined,
    };
  }

  AdminCreateUser(input: UserRequest & { UserAttributes: User["Attributes"] }): object {
    const email = input.Username.toLowerCase();
    if (this.users.has(email))
      throw new ServiceError("UsernameExistsException", "An account with that address exists.");
    const now = this.#clock.now() / 1000;
    const user: User = {
      Username: randomUUID(),
      Attributes: input.UserAttributes,
      Enabled: true,
      UserStatus: "FORCE_CHANGE_PASSWORD",
      UserCreateDate: now,
      UserLastModifiedDate: now,
    };
    this.users.set(email, user);
    this.invitations.push(email);
    return { User: user };
  }

  AdminSetUserPassword(input: UserRequest & { Permanent?: boolean }): object {
    const UserStatus = input.Permanent ? "CONFIRMED" : "FORCE_CHANGE_PASSWORD";
    return this.#updateUser(input, { UserStatus });
  }

  AdminDisableUser(input: UserRequest): object {
    return this.#updateUser(input, { Enabled: false });
  }

  AdminEnableUser(input: UserRequest): object {
    return this.#updateUser(input, { Enabled: true });
  }

  #updateUser({ Username }: UserRequest, changes: Partial<User>): object {
    const user = this.users.get(Username.toLowerCase());
    if (!user) throw new ServiceError("UserNotFoundException", "User does not exist.");
    Object.assign(user, changes, { UserLastModifiedDate: this.#clock.now() / 1000 });
    return {};
  }
}
