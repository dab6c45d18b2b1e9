/** Confluent's schema registry API. */
import { GLOBAL } from '@/lib/broker/engine/schemas/schema-catalog';
import {
  RegistryError,
  type SchemaRecord,
  schemaTypes,
  type SubjectSettings,
  type SubjectVersion,
} from '@/lib/broker/engine/schemas/schema-record';
import type { SchemaRegistry } from '@/lib/broker/engine/schemas/schema-registry';
import type { Role } from '@/lib/model/grants';
import type { Attempt } from '../auth/audit';
import type { Caller } from '../auth/caller';
import type { HttpCall } from '../http/server';
import { bodyOf, versionRef } from './requests';

/** One request. Its methods are named in `routes`, and take the path's variable parts. */
export class RegistryCall {
  constructor(
    private readonly registry: SchemaRegistry,
    private readonly call: HttpCall,
    private readonly caller: Caller,
  ) {}

  listSubjects(): string[] {
    return this.page([...new Set(this.visibleVersions().map(({ subject }) => subject))].sort());
  }

  listSchemas(): object[] {
    const versions = this.visibleVersions();
    const latest = [...new Map(versions.map((each) => [each.subject, each])).values()];
    return this.page(this.flag('latestOnly') ? latest : versions).map((each) => this.describe(each));
  }

  schemaById(id: string | number | undefined): { schema: string } {
    const [holder] = this.holders(Number(id), true);
    return this.present(this.registry.catalog.schema(holder!.id)!);
  }

  schemaByGuid(guid: string): object {
    return this.schemaById(this.registry.catalog.idOf(guid));
  }

  versionsById(id: string): { subject: string; version: number }[] {
    return this.holders(Number(id), this.flag('deleted')).map(({ subject, version }) => ({
      subject,
      version,
    }));
  }

  listVersions(subject: string): number[] {
    this.require('viewer', { action: 'subject.get', subject });
    return this.page(this.registry.versions(subject, { deleted: this.flag('deleted') })).map(
      ({ version }) => version,
    );
  }

  version(subject: string, version: string): { schema: string } {
    return this.describe(this.find(subject, version));
  }

  referencedBy(subject: string, version: string): number[] {
    const users = this.registry.catalog
      .referring(this.find(subject, version))
      .filter(({ deleted }) => !deleted);
    return [...new Set(users.map(({ id }) => id))];
  }

  /** The latest version whose metadata has all of the properties that the query names. */
  versionByMetadata(subject: string): object {
    this.require('viewer', { action: 'subject.get', subject });
    const { query } = this.call;
    const found = this.registry.versions(subject, { deleted: this.flag('deleted') }).findLast(({ id }) => {
      const metadata = this.registry.catalog.schema(id)!.metadata as
        { properties?: Record<string, string> } | undefined;
      return query
        .getAll('key')
        .every((key, index) => metadata?.properties?.[key] === query.getAll('value')[index]);
    });
    if (!found) throw new RegistryError('schemaNotFound', 'Schema not found');
    return this.describe(found);
  }

  async lookUp(subject: string): Promise<object> {
    const options = { deleted: this.flag('deleted'), normalize: this.flag('normalize') };
    return this.describe(
      await this.registry.lookUp(subject, await this.schemaIn('viewer', subject), options),
    );
  }

  async check(subject: string, version?: string): Promise<object> {
    const against = version === undefined ? undefined : versionRef(version);
    const messages = await this.registry.check(subject, await this.schemaIn('viewer', subject), against);
    return { is_compatible: messages.length === 0, ...(this.flag('verbose') && { messages }) };
  }

  /** Every producer registers its schema as it starts, so only a new version is audited. */
  async register(subject: string): Promise<object> {
    const schema = await this.schemaIn('operator', subject);
    const audited = (save: () => Promise<void>): Promise<void> =>
      this.caller.audited(attemptOn({ action: 'subject.register', subject }), save);
    return this.describe(
      await this.registry.register(subject, schema, { normalize: this.flag('normalize') }, audited),
    );
  }

  async delete(subject: string, version?: string): Promise<number | number[]> {
    const wanted = version === undefined ? undefined : versionRef(version);
    const versions = await this.change({ action: 'subject.delete', subject }, () =>
      this.registry.delete(subject, wanted, { permanent: this.flag('permanent') }),
    );
    return wanted === undefined ? versions : versions[0]!;
  }

  config(subject = GLOBAL): object {
    const { compatibilityLevel, normalize } = this.settings(subject);
    if (compatibilityLevel || normalize) return { compatibilityLevel, ...(normalize && { normalize }) };
    throw new RegistryError(
      'noOwnCompatibility',
      `Subject '${subject}' does not have subject-level compatibility configured`,
    );
  }

  async setConfig(subject = GLOBAL): Promise<object> {
    const { compatibility, normalize } = await bodyOf(this.call, 'invalidCompatibility');
    await this.configure(subject, {
      ...(compatibility && { compatibilityLevel: compatibility }),
      ...(typeof normalize === 'boolean' && { normalize }),
    });
    return { compatibility, normalize };
  }

  async clearConfig(subject = GLOBAL): Promise<object> {
    const before = this.config(subject);
    await this.configure(subject, { compatibilityLevel: undefined, normalize: undefined });
    return before;
  }

  mode(subject = GLOBAL): object {
    const { mode } = this.settings(subject);
    if (mode) return { mode };
    throw new RegistryError('noOwnMode', `Subject '${subject}' does not have subject-level mode configured`);
  }

  async setMode(subject = GLOBAL): Promise<object> {
    const settings = await bodyOf(this.call, 'invalidMode');
    await this.configure(subject, settings);
    return settings;
  }

  async clearMode(subject = GLOBAL): Promise<object> {
    const before = this.mode(subject);
    await this.configure(subject, { mode: undefined });
    return before;
  }

  private flag(name: string): boolean {
    return this.call.query.get(name)?.toLowerCase() === 'true';
  }

  private page<Item>(items: Item[]): Item[] {
    const [offset, limit] = ['offset', 'limit'].map((name) =>
      Math.max(0, Number(this.call.query.get(name)) || 0),
    );
    return items.slice(offset, limit ? offset! + limit : undefined);
  }

  private sees({ subject }: { subject: string }): boolean {
    return this.caller.sees(topicOf(subject));
  }

  private require(role: Role, deed: Deed): void {
    this.caller.require(role, attemptOn(deed));
  }

  private change<Result>(deed: Deed, work: () => Promise<Result>): Promise<Result> {
    this.require('operator', deed);
    return this.caller.audited(attemptOn(deed), work);
  }

  private configure(subject: string, changes: SubjectSettings): Promise<void> {
    return this.change({ action: 'subject.setCompatibility', subject }, () =>
      this.registry.configure(subject, changes),
    );
  }

  private settings(subject: string): SubjectSettings {
    if (subject === GLOBAL) return this.registry.settingsFor(GLOBAL);
    this.require('viewer', { action: 'subject.get', subject });
    return this.flag('defaultToGlobal')
      ? this.registry.settingsFor(subject)
      : this.registry.catalog.settingsOf(subject);
  }

  /** A refusal could otherwise quote a schema that the caller may not see. */
  private async schemaIn(role: Role, subject: string): ReturnType<typeof bodyOf<'invalidSchema'>> {
    this.require(role, { action: role === 'viewer' ? 'subject.get' : 'subject.register', subject });
    const schema = await bodyOf(this.call, 'invalidSchema');
    for (const reference of schema.references)
      this.require('viewer', { action: 'subject.get', subject: reference.subject });
    return schema;
  }

  private find(subject: string, version: string): SubjectVersion {
    this.require('viewer', { action: 'subject.get', subject });
    return this.registry.version(subject, versionRef(version), { deleted: this.flag('deleted') });
  }

  private visibleVersions(): SubjectVersion[] {
    const prefix = (this.call.query.get('subjectPrefix') ?? '').replace(/^:\*:/, '');
    const isWanted = ({ deleted }: SubjectVersion): boolean =>
      this.flag('deletedOnly') ? deleted : !deleted || this.flag('deleted');
    return this.registry.catalog.versions.filter(
      (each) => each.subject.startsWith(prefix) && isWanted(each) && this.sees(each),
    );
  }

  /** A schema is seen by whoever sees any subject that has it. */
  private holders(id: number, withDeleted: boolean): SubjectVersion[] {
    const holders = this.registry.catalog.versions.filter((each) => each.id === id && this.sees(each));
    if (holders.length === 0) throw new RegistryError('schemaNotFound', `Schema ${id} not found`);
    return holders.filter(({ deleted }) => withDeleted || !deleted);
  }

  private describe({ deleted, ...version }: SubjectVersion): { schema: string } {
    return {
      ...version,
      ...this.present(this.registry.catalog.schema(version.id)!),
      ...(deleted && { deleted }),
    };
  }

  private present({ schemaType, schema, serialized, references, guid, metadata, ruleSet }: SchemaRecord) {
    const text = (this.call.query.get('format') === 'serialized' && serialized) || schema;
    return {
      guid,
      schemaType,
      ...(references.length > 0 && { references }),
      metadata,
      ruleSet,
      schema: text,
    };
  }
}

interface Deed {
  action: Attempt['action'];
  subject: string;
}

/** A subject is as private as the topic that it is named after. */
function topicOf(subject: string): string | undefined {
  return subject === GLOBAL ? undefined : subject.replace(/-(key|value)$/, '');
}

function attemptOn({ action, subject }: Deed): Attempt {
  return { action, topic: topicOf(subject) };
}

/** A schema that is asked for alone is sent as it is. */
export class BareSchema {
  constructor(readonly text: string) {}
}

/** Each `*` is one segment of the path, and an argument. */
export const routes: Record<string, (call: RegistryCall, first: string, second: string) => unknown> = {
  'GET ': () => ({}),
  'GET contexts': () => ['.'],
  'GET schemas': (call) => call.listSchemas(),
  'GET schemas/types': () => schemaTypes,
  'GET schemas/guids/*': (call, guid) => call.schemaByGuid(guid),
  'GET schemas/ids/*': (call, id) => call.schemaById(id),
  'GET schemas/ids/*/schema': (call, id) => new BareSchema(call.schemaById(id).schema),
  'GET schemas/ids/*/subjects': (call, id) => [
    ...new Set(call.versionsById(id).map(({ subject }) => subject)),
  ],
  'GET schemas/ids/*/versions': (call, id) => call.versionsById(id),
  'GET subjects': (call) => call.listSubjects(),
  'POST subjects/*': (call, subject) => call.lookUp(subject),
  'DELETE subjects/*': (call, subject) => call.delete(subject),
  'GET subjects/*/metadata': (call, subject) => call.versionByMetadata(subject),
  'GET subjects/*/versions': (call, subject) => call.listVersions(subject),
  'POST subjects/*/versions': (call, subject) => call.register(subject),
  'GET subjects/*/versions/*': (call, subject, version) => call.version(subject, version),
  'DELETE subjects/*/versions/*': (call, subject, version) => call.delete(subject, version),
  'GET subjects/*/versions/*/schema': (call, subject, version) =>
    new BareSchema(call.version(subject, version).schema),
  'GET subjects/*/versions/*/referencedby': (call, subject, version) => call.referencedBy(subject, version),
  'POST compatibility/subjects/*/versions': (call, subject) => call.check(subject),
  'POST compatibility/subjects/*/versions/*': (call, subject, version) => call.check(subject, version),
  'GET config': (call) => call.config(),
  'PUT config': (call) => call.setConfig(),
  'DELETE config': (call) => call.clearConfig(),
  'GET config/*': (call, subject) => call.config(subject),
  'PUT config/*': (call, subject) => call.setConfig(subject),
  'DELETE config/*': (call, subject) => call.clearConfig(subject),
  'GET mode': (call) => call.mode(),
  'PUT mode': (call) => call.setMode(),
  'GET mode/*': (call, subject) => call.mode(subject),
  'PUT mode/*': (call, subject) => call.setMode(subject),
  'DELETE mode/*': (call, subject) => call.clearMode(subject),
};
