import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { type SavedSearch, savedSearch } from '@/lib/model/api/explorer';
import { Refusal } from '@/lib/support/refusal';
import { StateFile } from '@/lib/support/state-file';
import { takeTurns } from '@/lib/support/turns';

const MAX_FOR_EACH_USER = 200;
const stored = z.array(savedSearch.extend({ cluster: z.string(), topic: z.string() }));
type Stored = z.infer<typeof stored>;

interface TopicAddress {
  cluster: string;
  topic: string;
}

/** Searches that people keep, for themselves or for everyone who may read the topic. */
export class SavedSearches {
  private readonly inTurn = takeTurns();

  private constructor(
    private readonly file: StateFile<Stored>,
    private searches: Stored,
  ) {}

  static async open(path: string): Promise<SavedSearches> {
    const file = new StateFile(path, { shape: stored, maxMib: 16 });
    return new SavedSearches(file, (await file.load()) ?? []);
  }

  list({ cluster, topic }: TopicAddress, user: string): SavedSearch[] {
    return this.searches
      .filter(
        (each) => each.cluster === cluster && each.topic === topic && (each.shared || each.owner === user),
      )
      .map((each) => savedSearch.parse(each))
      .sort((a, b) => a.name.localeCompare(b.name));
  }

  /** Takes the place of its owner's search of the same name on that topic. */
  async save(address: TopicAddress, search: Omit<SavedSearch, 'id' | 'savedAt'>): Promise<SavedSearch> {
    const saved = { ...search, id: randomUUID(), savedAt: new Date().toISOString() };
    await this.change((all) => {
      const replaced = this.list(address, search.owner).find(
        ({ owner, name }) => owner === search.owner && name === search.name,
      );
      const others = all.filter(({ id }) => id !== replaced?.id);
      if (others.filter(({ owner }) => owner === search.owner).length >= MAX_FOR_EACH_USER)
        throw new Refusal(
          'limit_reached',
          `You have ${MAX_FOR_EACH_USER} saved searches. Delete some first.`,
        );
      return [...others, { ...saved, cluster: address.cluster, topic: address.topic }];
    });
    return saved;
  }

  delete(id: string): Promise<void> {
    return this.change((all) => all.filter((each) => each.id !== id));
  }

  private change(edit: (all: Stored) => Stored): Promise<void> {
    return this.inTurn(async () => {
      const edited = edit(this.searches);
      await this.file.save(edited);
      this.searches = edited;
    });
  }
}
