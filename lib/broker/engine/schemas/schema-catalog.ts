import type { Amounts, Capacity } from '../capacity';
import type { Row, Store } from '../catalog/store';
import type { SchemaRecord, SchemaReference, SubjectSettings, SubjectVersion } from './schema-record';

/** In place of a subject: the settings of all that have none of their own. */
export const GLOBAL = '';

/** One durable step. Null removes. */
export type SchemaChange =
  | { id: number; schema: SchemaRecord | null }
  | { subject: string; version: number; state: Pick<SubjectVersion, 'id' | 'deleted'> | null }
  | { subject: string; settings: SubjectSettings | null };

/** The registry's rows in the store, and the indexes over them. */
export class SchemaCatalog {
  /** Each in ascending order. */
  private readonly subjects = new Map<string, SubjectVersion[]>();
  private readonly schemas = new Map<number, SchemaRecord>();
  private readonly idsByGuid = new Map<string, number>();
  private readonly settings = new Map<string, SubjectSettings>();

  constructor(
    private readonly store: Store,
    private readonly capacity: Capacity,
  ) {
    for (const [, change] of store.table<SchemaChange>('schemas').entries()) this.index(change);
  }

  /** Ids are never given twice, also after a schema is removed for good. */
  get nextId(): number {
    return this.store.table<number>('counters').get('nextSchemaId') ?? 1;
  }

  get versions(): SubjectVersion[] {
    return [...this.subjects.values()].flat();
  }

  versionsOf(subject: string): readonly SubjectVersion[] {
    return this.subjects.get(subject) ?? [];
  }

  schema(id: number): SchemaRecord | undefined {
    return this.schemas.get(id);
  }

  idOf(guid: string): number | undefined {
    return this.idsByGuid.get(guid);
  }

  settingsOf(subject: string): SubjectSettings {
    return this.settings.get(subject) ?? {};
  }

  /** The versions whose schemas refer to this one. */
  referring({ subject, version }: Omit<SchemaReference, 'name'>): SubjectVersion[] {
    const refers = (reference: SchemaReference): boolean =>
      reference.subject === subject && reference.version === version;
    return this.versions.filter(({ id }) => this.schemas.get(id)!.references.some(refers));
  }

  /** The changes take effect together, once they are durable. */
  async save(changes: SchemaChange[]): Promise<void> {
    const rows = changes.map((change): Row => ['schemas', keyOf(change), isRemoval(change) ? null : change]);
    const ids = changes.flatMap((change) => ('id' in change ? change.id + 1 : []));
    rows.push(['counters', 'nextSchemaId', ids.reduce((a, b) => Math.max(a, b), this.nextId)]);
    const added = changes.filter((change) => !isRemoval(change) && !this.has(change));
    const release = this.capacity.reserve(sizeOf(added));
    await this.store.writeAhead(rows).finally(release);
    for (const change of changes) this.index(change);
  }

  private has(change: SchemaChange): boolean {
    if ('id' in change) return this.schemas.has(change.id);
    if ('settings' in change) return this.settings.has(change.subject);
    return this.versionsOf(change.subject).some(({ version }) => version === change.version);
  }

  private index(change: SchemaChange): void {
    if (this.has(change))
      this.capacity.remove(
        sizeOf(['id' in change ? { ...change, schema: this.schemas.get(change.id)! } : change]),
      );
    if (!isRemoval(change)) this.capacity.add(sizeOf([change]));
    if ('id' in change) {
      this.idsByGuid.delete(this.schemas.get(change.id)?.guid ?? '');
      put(this.schemas, change.id, change.schema);
      if (change.schema) this.idsByGuid.set(change.schema.guid, change.id);
    } else if ('settings' in change) {
      put(this.settings, change.subject, change.settings);
    } else {
      const { subject, version, state } = change;
      const versions = this.versionsOf(subject).filter((other) => other.version !== version);
      if (state) versions.push({ subject, version, ...state });
      put(
        this.subjects,
        subject,
        versions.length > 0 ? versions.sort((a, b) => a.version - b.version) : null,
      );
    }
  }
}

function keyOf(change: SchemaChange): string {
  return JSON.stringify(
    'id' in change ? change.id : 'settings' in change ? change.subject : [change.subject, change.version],
  );
}

function isRemoval(change: SchemaChange): boolean {
  return Object.values(change).includes(null);
}

function sizeOf(changes: SchemaChange[]): Amounts {
  const lengths = changes.map((change) =>
    'id' in change ? JSON.stringify(change.schema).length : change.subject.length,
  );
  return { schemaRows: changes.length, characters: lengths.reduce((sum, length) => sum + length, 0) };
}

function put<Key, Value>(map: Map<Key, Value>, key: Key, value: Value | null): void {
  if (value === null) map.delete(key);
  else map.set(key, value);
}
