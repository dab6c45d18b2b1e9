import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { StateFile } from '@/lib/support/state-file';

const shapes = {
  /** By the label of a consumer, how long it usually goes without progress. */
  usualWaits: z.record(z.string(), z.number()),
  /** By the label of a group, the offsets from which it has work on partitions with no commit. */
  positions: z.record(
    z.string(),
    z.array(z.object({ topic: z.string(), partition: z.int(), offset: z.int() })),
  ),
  /** By the label of a topic, when it was last deleted. */
  deletions: z.record(z.string(), z.number()),
  /** As last seen, which shows the topics that were deleted or made again while Sluice was down. */
  topics: z.array(z.object({ name: z.string(), id: z.string().optional() })),
  nodes: z.array(
    z.object({
      address: z.string(),
      foundThrough: z.string(),
      retired: z.boolean(),
      topics: z.array(
        z.object({ name: z.string(), channels: z.array(z.string()), partitions: z.number().optional() }),
      ),
    }),
  ),
};

/** One thing that the monitor has learnt by watching, and could not learn again after a restart. */
class Remembered<Value> {
  private saved: Value;

  private constructor(
    private readonly file: StateFile<Value>,
    public value: Value,
  ) {
    this.saved = value;
  }

  static async open<Value>(path: string, shape: z.ZodType<Value>, empty: Value): Promise<Remembered<Value>> {
    const file = new StateFile(path, { shape });
    return new Remembered(file, (await file.load()) ?? empty);
  }

  /** Writes only if it has changed. */
  async save(): Promise<void> {
    if (isDeepStrictEqual(this.value, this.saved)) return;
    await this.file.save((this.saved = this.value));
  }
}

export type Memory = { [Name in keyof typeof shapes]: Remembered<z.infer<(typeof shapes)[Name]>> };

export async function openMemory(directory: string): Promise<Memory> {
  return {
    usualWaits: await Remembered.open(join(directory, 'habits.json'), shapes.usualWaits, {}),
    positions: await Remembered.open(join(directory, 'positions.json'), shapes.positions, {}),
    deletions: await Remembered.open(join(directory, 'deletions.json'), shapes.deletions, {}),
    topics: await Remembered.open(join(directory, 'topics.json'), shapes.topics, []),
    nodes: await Remembered.open(join(directory, 'nodes.json'), shapes.nodes, []),
  };
}
