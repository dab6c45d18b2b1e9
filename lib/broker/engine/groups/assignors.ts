/** The ways in which the broker shares partitions out among the members of a consumer group. */
import TinyQueue from 'tinyqueue';

/** A topic's id and a partition's number, as `id/number`. */
export type PartitionKey = string;

export interface Assignee {
  /** The order by which ranges are dealt. */
  readonly rank: string;
  /** What it was to have until now. */
  readonly target: ReadonlySet<PartitionKey>;
}

export interface SharedTopic<Member> {
  partitions: PartitionKey[];
  subscribers: Member[];
}

type Assignor = <Member extends Assignee>(topics: SharedTopic<Member>[]) => Map<PartitionKey, Member>;

/** As even as the subscriptions allow, moving as little as that takes. */
const uniform: Assignor = <Member extends Assignee>(topics: SharedTopic<Member>[]) => {
  const owners = new Map<PartitionKey, Member>();
  const loads = new Map<Member, number>();
  const load = (member: Member): number => loads.get(member) ?? 0;
  const give = (partition: PartitionKey, member: Member): void => {
    const former = owners.get(partition);
    if (former) loads.set(former, load(former) - 1);
    owners.set(partition, member);
    loads.set(member, load(member) + 1);
  };

  const before = new Map<PartitionKey, Member>();
  for (const member of new Set(topics.flatMap(({ subscribers }) => subscribers)))
    for (const partition of member.target) before.set(partition, member);
  for (const { partitions, subscribers } of topics) {
    const staying = new Set<Member | undefined>(subscribers);
    for (const partition of partitions)
      if (staying.has(before.get(partition))) give(partition, before.get(partition)!);
  }

  /** Offers each partition to the least loaded subscriber, and gives whether any was taken. */
  const offer = (isTaken: (owner: Member | undefined, taker: Member) => boolean): boolean => {
    let anyTaken = false;
    for (const { partitions, subscribers } of topics) {
      const byLoad = new TinyQueue([...subscribers], (a, b) => load(a) - load(b));
      for (const partition of partitions) {
        if (!isTaken(owners.get(partition), byLoad.peek()!)) continue;
        const taker = byLoad.pop()!;
        give(partition, taker);
        byLoad.push(taker);
        anyTaken = true;
      }
    }
    return anyTaken;
  };
  offer((owner) => !owner);
  // Members above the average give first, so that nobody gives a partition away only to be handed another.
  const share = Math.ceil(owners.size / new Set(topics.flatMap(({ subscribers }) => subscribers)).size);
  for (const floor of [share, 0])
    while (offer((owner, taker) => load(owner!) > Math.max(floor, load(taker) + 1)));
  return owners;
};

/** Topics of the same size are split alike, which joins by key depend on. */
const range: Assignor = (topics) =>
  new Map(
    topics.flatMap(({ partitions, subscribers }) => {
      const ranked = subscribers.toSorted((a, b) => (a.rank < b.rank ? -1 : 1));
      const [each, extra] = [
        Math.floor(partitions.length / ranked.length),
        partitions.length % ranked.length,
      ];
      const startOf = (index: number): number => index * each + Math.min(index, extra);
      return ranked.flatMap((member, index) =>
        partitions.slice(startOf(index), startOf(index + 1)).map((partition) => [partition, member] as const),
      );
    }),
  );

/** The first is the default. */
export const assignors = new Map(Object.entries({ uniform, range }));
