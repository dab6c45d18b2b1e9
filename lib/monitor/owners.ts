import { z } from 'zod';
import { type OwnerRule, type Ownership, ownership } from '@/lib/model/api/owners';
import { coversTopic, type TopicAddress } from '@/lib/model/topic-scope';
import { StateFile } from '@/lib/support/state-file';
import { takeTurns } from '@/lib/support/turns';

/** By `cluster/topic`. */
const stored = z.record(z.string(), ownership);
type Stored = z.infer<typeof stored>;

const keyOf = ({ cluster, topic }: TopicAddress): string => `${cluster}/${topic}`;

/** Who answers for each topic. An entry outlives its topic, since clients often create one again. */
export class Owners {
  private readonly inTurn = takeTurns();

  private constructor(
    private readonly file: StateFile<Stored>,
    private readonly configured: OwnerRule[],
    private saved: Stored,
  ) {}

  static async open(path: string, configured: OwnerRule[]): Promise<Owners> {
    const file = new StateFile(path, { shape: stored, maxMib: 16 });
    return new Owners(file, configured, (await file.load()) ?? {});
  }

  /** Each part comes from the topic's own entry, or else from the first rule that gives it. */
  of(address: TopicAddress): Ownership {
    const sources = [
      this.saved[keyOf(address)],
      ...this.configured.filter((rule) => coversTopic(rule, address)),
    ];
    const first = (part: keyof Ownership): string | undefined =>
      sources.find((source) => source?.[part])?.[part];
    return { owner: first('owner'), description: first('description'), runbook: first('runbook') };
  }

  set(address: TopicAddress, own: Ownership): Promise<void> {
    return this.inTurn(async () => {
      const entries = Object.entries({ ...this.saved, [keyOf(address)]: own });
      const saved = Object.fromEntries(entries.filter(([, entry]) => Object.values(entry).some(Boolean)));
      await this.file.save(saved);
      this.saved = saved;
    });
  }
}
