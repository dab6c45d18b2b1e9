import { z } from 'zod';
import { storedGrant } from '@/lib/model/grant-schema';
import { allows, type Grant } from '@/lib/model/grants';
import { Refusal } from '@/lib/support/refusal';
import { hashPassword, passwordHash } from './passwords';
import { StoredList } from './stored-list';

const MAX_USERS = 1000;

const storedUser = z.object({
  name: z.string(),
  password: passwordHash,
  grants: z.array(storedGrant),
  createdAtMs: z.number(),
});
export type User = z.infer<typeof storedUser>;

const format = {
  shape: z.array(storedUser),
  remedy:
    'Repair it, or restore it from a backup. Without it there are no users, and a console on loopback then demands no login.',
  maxMib: 16,
};

/** People who sign in with a password. */
export class Users {
  private constructor(
    private readonly stored: StoredList<User>,
    private readonly needsAdmin: boolean,
  ) {}

  /** With `needsAdmin`, no change may leave the users without one who can manage the others. */
  static async open(path: string, { needsAdmin }: { needsAdmin: boolean }): Promise<Users> {
    return new Users(await StoredList.open(path, format), needsAdmin);
  }

  get all(): readonly User[] {
    return this.stored.items;
  }

  find(name: string): User | undefined {
    return this.all.find((user) => user.name === name);
  }

  get(name: string): User {
    const user = this.find(name);
    if (!user) throw new Refusal('not_found', `There is no user "${name.slice(0, 100)}".`);
    return user;
  }

  async create(name: string, password: string, grants: Grant[], { onlyAsFirst = false } = {}): Promise<void> {
    const user = { name, password: await hashPassword(password), grants, createdAtMs: Date.now() };
    await this.change((users) => {
      if (onlyAsFirst && users.length > 0) throw new Refusal('conflict', 'There is an admin already.');
      if (this.find(name)) throw new Refusal('already_exists', `There is already a user "${name}".`);
      if (users.length >= MAX_USERS)
        throw new Refusal('limit_reached', `There are ${MAX_USERS} users already.`);
      return [...users, user];
    });
  }

  /** `check` sees the user as they are when the change has its turn, and may refuse it. */
  async update(
    name: string,
    { password, grants }: { password?: string; grants?: Grant[] },
    check?: (user: User) => void,
  ): Promise<void> {
    const hash = password === undefined ? undefined : await hashPassword(password);
    await this.change((users) => {
      const user = this.get(name);
      check?.(user);
      return users.with(users.indexOf(user), {
        ...user,
        password: hash ?? user.password,
        grants: grants ?? user.grants,
      });
    });
  }

  delete(name: string): Promise<void> {
    return this.stored.revoke((users) => this.withAdmin(users.toSpliced(users.indexOf(this.get(name)), 1)));
  }

  private change(change: (users: readonly User[]) => readonly User[]): Promise<void> {
    return this.stored.update((users) => this.withAdmin(change(users)));
  }

  private withAdmin(users: readonly User[]): readonly User[] {
    const lasting = users.flatMap(({ grants }) => grants.filter(({ expiresAt }) => expiresAt === undefined));
    if (this.needsAdmin && !allows(lasting, 'admin'))
      throw new Refusal(
        'conflict',
        'At least one user must be an admin of all clusters and topics, with no expiry.',
      );
    return users;
  }
}
