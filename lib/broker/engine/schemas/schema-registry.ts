import { takeTurns } from '@/lib/support/turns';
import type { Capacity } from '../capacity';
import type { Store } from '../catalog/store';
import { GLOBAL, SchemaCatalog, type SchemaChange } from './schema-catalog';
import type { SchemaParser } from './schema-parser';
import { SchemaReader } from './schema-reader';
import {
  type NewSchema,
  RegistryError,
  type SchemaRecord,
  type SubjectSettings,
  type SubjectVersion,
} from './schema-record';

const MAX_SUBJECT_LENGTH = 1024;
const DEFAULTS: Required<SubjectSettings> = {
  compatibilityLevel: 'BACKWARD',
  normalize: false,
  mode: 'READWRITE',
};

export type VersionRef = number | 'latest';

/** A schema registry with the rules of Confluent's. Its changes go one at a time, and are durable before they take effect. */
export class SchemaRegistry {
  readonly catalog: SchemaCatalog;
  private readonly reader: SchemaReader;
  private readonly inTurn = takeTurns();

  constructor({ store, capacity, parser }: { store: Store; capacity: Capacity; parser: SchemaParser }) {
    this.catalog = new SchemaCatalog(store, capacity);
    this.reader = new SchemaReader(this.catalog, parser);
  }

  settingsFor(subject: string): Required<SubjectSettings> {
    return { ...DEFAULTS, ...this.catalog.settingsOf(GLOBAL), ...this.catalog.settingsOf(subject) };
  }

  versions(subject: string, { deleted = false } = {}): SubjectVersion[] {
    const versions = this.catalog.versionsOf(subject).filter((each) => deleted || !each.deleted);
    if (versions.length === 0) throw new RegistryError('subjectNotFound', `Subject '${subject}' not found.`);
    return versions;
  }

  version(subject: string, wanted: VersionRef, options?: { deleted: boolean }): SubjectVersion {
    const found = this.versions(subject, options).findLast(
      ({ version }) => wanted === 'latest' || version === wanted,
    );
    if (!found) throw new RegistryError('versionNotFound', `Version ${wanted} not found.`);
    return found;
  }

  /** The version that holds this schema. */
  lookUp(
    subject: string,
    schema: NewSchema,
    options: { deleted: boolean; normalize: boolean },
  ): Promise<SubjectVersion> {
    return this.inTurn(async () => {
      const versions = this.versions(subject, options);
      const found = this.holderOf(
        await this.read(schema),
        versions,
        this.isLoose(subject, schema, options.normalize),
      );
      if (!found) throw new RegistryError('schemaNotFound', 'Schema not found');
      return found;
    });
  }

  /** Why the schema does not fit that version or, without one, could not be registered. */
  check(subject: string, schema: NewSchema, against?: VersionRef): Promise<string[]> {
    return this.inTurn(async () => {
      const live = this.live(subject);
      const isFirst = against === 'latest' && live.length === 0;
      const earlier = against === undefined || isFirst ? live : [this.version(subject, against)];
      return this.reader.misfits(
        await this.read(schema),
        earlier,
        this.settingsFor(subject).compatibilityLevel,
      );
    });
  }

  /** A schema that the subject has already changes nothing. `id` and `version` are for the mode IMPORT. */
  register(
    subject: string,
    schema: NewSchema & { id?: number; version?: number },
    { normalize }: { normalize: boolean },
    saving: (save: () => Promise<void>) => Promise<void> = (save) => save(),
  ): Promise<SubjectVersion> {
    return this.inTurn(async () => {
      checkSubject(subject);
      const next = await this.read(schema);
      const known = this.holderOf(next, this.live(subject), this.isLoose(subject, schema, normalize));
      if (known && (schema.id ?? known.id) === known.id) return known;
      const { id, version } = await this.place(subject, next, schema);
      const changes: SchemaChange[] = [{ subject, version, state: { id, deleted: false } }];
      if (!this.catalog.schema(id)) changes.unshift({ id, schema: next });
      await saving(() => this.catalog.save(changes));
      return { subject, version, id, deleted: false };
    });
  }

  /** Without a version, the whole subject. Only what is deleted can be deleted for good. Gives the versions that went. */
  delete(
    subject: string,
    wanted: VersionRef | undefined,
    { permanent }: { permanent: boolean },
  ): Promise<number[]> {
    return this.inTurn(async () => {
      this.checkWritable(subject);
      const doomed = this.toDelete(subject, wanted, permanent);
      for (const each of doomed) {
        const user = this.catalog
          .referring(each)
          .find((other) => (permanent || !other.deleted) && !doomed.includes(other));
        if (user)
          throw new RegistryError(
            'referenced',
            `One or more references exist to version ${each.version} of ${subject}, such as that of schema ${user.id}.`,
          );
      }
      const changes = doomed.map(({ version, id }): SchemaChange => ({
        subject,
        version,
        state: permanent ? null : { id, deleted: true },
      }));
      const staying = new Set(
        this.catalog.versions.filter((each) => !doomed.includes(each)).map(({ id }) => id),
      );
      for (const id of new Set(doomed.map(({ id }) => id)))
        if (permanent && !staying.has(id)) changes.push({ id, schema: null });
      if (this.live(subject).every((each) => doomed.includes(each)))
        changes.push({ subject, settings: null });
      await this.catalog.save(changes);
      return doomed.map(({ version }) => version);
    });
  }

  /** A setting that is undefined returns to its default. */
  configure(subject: string, changes: SubjectSettings): Promise<void> {
    return this.inTurn(() => {
      if (subject !== GLOBAL) checkSubject(subject);
      if (!('mode' in changes)) this.checkWritable(subject);
      const given = Object.entries({ ...this.catalog.settingsOf(subject), ...changes }).filter(
        ([, value]) => value !== undefined,
      );
      return this.catalog.save([{ subject, settings: given.length > 0 ? Object.fromEntries(given) : null }]);
    });
  }

  async whenIdle(): Promise<void> {
    await this.inTurn(() => {});
  }

  private live(subject: string): SubjectVersion[] {
    return this.catalog.versionsOf(subject).filter(({ deleted }) => !deleted);
  }

  /** A reference to version −1 is to the latest. */
  private read(schema: NewSchema): Promise<SchemaRecord> {
    const references = schema.references.map((each) =>
      each.version === -1 ? { ...each, version: this.live(each.subject).at(-1)?.version ?? -1 } : each,
    );
    return this.reader.read({ ...schema, references });
  }

  /** A compiled Protobuf file has lost its layout, so it can only be compared once normalised. */
  private isLoose(subject: string, { schemaType, schema }: NewSchema, normalize: boolean): boolean {
    const isCompiled = schemaType === 'PROTOBUF' && !/[;{]/.test(schema);
    return normalize || isCompiled || this.settingsFor(subject).normalize;
  }

  private holderOf(
    record: SchemaRecord,
    versions: SubjectVersion[],
    isLoose: boolean,
  ): SubjectVersion | undefined {
    const holding = (hash: 'guid' | 'normalHash'): SubjectVersion | undefined =>
      versions.findLast(({ id }) => this.catalog.schema(id)![hash] === record[hash]);
    return holding('guid') ?? (isLoose ? holding('normalHash') : undefined);
  }

  private async place(
    subject: string,
    next: SchemaRecord,
    wanted: { id?: number; version?: number },
  ): Promise<{ id: number; version: number }> {
    this.checkWritable(subject);
    const { catalog } = this;
    const { mode, compatibilityLevel } = this.settingsFor(subject);
    const id = wanted.id ?? catalog.idOf(next.guid) ?? catalog.nextId;
    const following = (catalog.versionsOf(subject).at(-1)?.version ?? 0) + 1;
    const version = wanted.version ?? following;
    if (mode === 'IMPORT') {
      const isTaken =
        (catalog.schema(id) ?? next).guid !== next.guid ||
        catalog.versionsOf(subject).some((each) => each.version === version);
      if (isTaken)
        throw new RegistryError('notPermitted', `Id ${id} or version ${version} holds another schema.`);
      return { id, version };
    }
    if (wanted.id !== undefined || version !== following)
      throw new RegistryError('notPermitted', `Subject ${subject} is not in import mode.`);
    const reasons = await this.reader.misfits(next, this.live(subject), compatibilityLevel);
    if (reasons.length === 0) return { id, version };
    throw new RegistryError(
      'incompatible',
      `Schema being registered is incompatible with an earlier schema for subject "${subject}", whose compatibility is ${compatibilityLevel}. ${reasons.join(' ')}`,
    );
  }

  private toDelete(subject: string, wanted: VersionRef | undefined, permanent: boolean): SubjectVersion[] {
    const all = this.versions(subject, { deleted: true });
    const chosen =
      wanted === undefined
        ? all
        : [this.version(subject, wanted, { deleted: permanent || wanted !== 'latest' })];
    const [what, name] =
      wanted === undefined
        ? (['subject', `Subject '${subject}'`] as const)
        : (['version', `Subject '${subject}' Version ${wanted}`] as const);
    const live = chosen.filter(({ deleted }) => !deleted);
    if (permanent && live.length > 0)
      throw new RegistryError(
        `${what}NotDeleted`,
        `${name} was not deleted first before being permanently deleted.`,
      );
    if (!permanent && live.length === 0)
      throw new RegistryError(
        `${what}Deleted`,
        `${name} was soft deleted. Set permanent=true to delete permanently.`,
      );
    return permanent ? chosen : live;
  }

  private checkWritable(subject: string): void {
    if (this.settingsFor(subject).mode === 'READONLY')
      throw new RegistryError(
        'notPermitted',
        `${subject ? `Subject ${subject}` : 'The registry'} is in read-only mode.`,
      );
  }
}

function checkSubject(subject: string): void {
  if (subject === GLOBAL || subject.length > MAX_SUBJECT_LENGTH || /\p{Cc}/u.test(subject))
    throw new RegistryError(
      'invalidSubject',
      `A subject has 1 to ${MAX_SUBJECT_LENGTH} printable characters.`,
    );
}
