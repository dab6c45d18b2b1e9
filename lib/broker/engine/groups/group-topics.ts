/** What groups need to know of a topic. */
export interface GroupTopic {
  readonly id: string;
  readonly name: string;
  readonly durable: boolean;
  readonly partitions: readonly { startOffset: number; highWatermark: number }[];
  noteConsumer(): void;
}

export interface GroupTopics extends Iterable<GroupTopic> {
  /** Grows when a topic comes, goes or gains partitions. */
  readonly revision: number;
  get(name: string): GroupTopic | undefined;
  byId(id: string): GroupTopic | undefined;
}
