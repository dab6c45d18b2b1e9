import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { z } from 'zod';
import { type ListedMaskRule, type MaskRule, maskRule } from '@/lib/model/api/masking';
import { coversTopic, type TopicAddress } from '@/lib/model/topic-scope';
import { Refusal } from '@/lib/support/refusal';
import { StateFile } from '@/lib/support/state-file';
import { takeTurns } from '@/lib/support/turns';
import type { Masking } from './mask';

const MAX_RULES = 200;
const stored = z.object({ hashKey: z.string(), rules: z.array(maskRule.extend({ name: z.string() })) });
type Stored = z.infer<typeof stored>;

/** The topics that a topic's messages may have been published to, itself among them. */
type OriginsOf = (address: TopicAddress) => string[];

/** The masking rules of the configuration and of the page, and the key of their hashes. */
export class MaskRules extends EventEmitter<{ change: [] }> {
  private readonly inTurn = takeTurns();

  private constructor(
    private readonly file: StateFile<Stored>,
    private readonly configured: MaskRule[],
    private saved: Stored,
    private readonly originsOf: OriginsOf,
  ) {
    super();
  }

  static async open(path: string, configured: MaskRule[], originsOf: OriginsOf): Promise<MaskRules> {
    const remedy = 'Repair it, or restore it from a backup. Removing it unmasks what its rules cover.';
    const file = new StateFile(path, { shape: stored, remedy, maxMib: 16 });
    const loaded = await file.load();
    const saved = loaded ?? { hashKey: randomBytes(32).toString('base64'), rules: [] };
    if (!loaded && configured.some(({ show }) => show === 'hash')) await file.save(saved);
    return new MaskRules(file, configured, saved, originsOf);
  }

  list(): ListedMaskRule[] {
    return [
      ...this.configured.map((rule, index) => ({ ...rule, name: `masking[${index}]`, fromConfig: true })),
      ...this.saved.rules.map((rule) => ({ ...rule, fromConfig: false })),
    ];
  }

  /** Undefined where nothing is masked. `drafts` count as if they were saved. */
  of(address: TopicAddress, ...drafts: Pick<MaskRule, 'fields' | 'show'>[]): Masking | undefined {
    const all = this.list();
    const origins = all.length > 0 ? this.originsOf(address).map((topic) => ({ ...address, topic })) : [];
    const rules = [...all.filter((rule) => origins.some((origin) => coversTopic(rule, origin))), ...drafts];
    const fields = rules.flatMap(({ fields, show }) => fields.map((field) => ({ field, show })));
    return fields.length > 0 ? { fields, hashKey: this.saved.hashKey } : undefined;
  }

  /** Whether what is masked in one topic would be masked alike in another. */
  carryOver(from: TopicAddress, to: TopicAddress): boolean {
    const there = this.of(to)?.fields ?? [];
    return (this.of(from)?.fields ?? []).every(({ field, show }) =>
      there.some((other) => other.field === field && [show, 'nothing'].includes(other.show)),
    );
  }

  /** The patterns of a cluster's masked topics. */
  topicsOf(cluster: string): string[] {
    return this.list().flatMap(({ clusters, topics }) =>
      (clusters?.includes(cluster) ?? true) ? topics : [],
    );
  }

  /** Null removes it. */
  set(name: string, rule: MaskRule | null): Promise<void> {
    return this.inTurn(async () => {
      if (this.list().some((each) => each.fromConfig && each.name === name))
        throw new Refusal('conflict', `${name} comes from the configuration file. Change it there.`);
      const others = this.saved.rules.filter((each) => each.name !== name);
      if (!rule && others.length === this.saved.rules.length)
        throw new Refusal('not_found', `There is no masking rule named "${name}".`);
      if (others.length >= MAX_RULES)
        throw new Refusal('limit_reached', `There are already ${MAX_RULES} masking rules. Remove one first.`);
      const saved = { ...this.saved, rules: rule ? [...others, { ...rule, name }] : others };
      await this.file.save(saved);
      this.saved = saved;
      this.emit('change');
    });
  }
}
