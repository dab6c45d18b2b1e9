import type { ScramVerifier } from '@/lib/model/token-credential';
import { Refusal } from '@/lib/support/refusal';
import { takeTurns } from '@/lib/support/turns';
import type { ScramHash } from '@/lib/wire/scram';
import type { Store, Table } from './catalog/store';

const TABLE = 'scramUsers';
const MAX_USERS = 1000;

export type Verifiers = Partial<Record<ScramHash, ScramVerifier>>;

/** The passwords that Kafka's clients have provisioned. They count only while clients need no token. */
export class ScramUsers {
  private readonly table: Table<Verifiers>;
  private readonly inTurn = takeTurns();

  constructor(private readonly store: Store) {
    this.table = store.table(TABLE);
  }

  get names(): string[] {
    return [...this.table.keys()];
  }

  get(name: string): Verifiers | undefined {
    return this.table.get(name);
  }

  set(name: string, hash: ScramHash, verifier: ScramVerifier): Promise<void> {
    return this.inTurn(() => {
      const verifiers = this.get(name);
      if (!verifiers && this.names.length >= MAX_USERS)
        throw new Refusal('limit_reached', `The broker holds at most ${MAX_USERS} SCRAM users. Delete some.`);
      return this.store.writeAhead([[TABLE, name, { ...verifiers, [hash]: verifier }]]);
    });
  }

  delete(name: string, hash: ScramHash): Promise<void> {
    return this.inTurn(() => {
      const { [hash]: verifier, ...others } = this.get(name) ?? {};
      if (!verifier) throw new Refusal('not_found', 'The user has no password for this mechanism.');
      return this.store.writeAhead([[TABLE, name, Object.keys(others).length > 0 ? others : null]]);
    });
  }
}
