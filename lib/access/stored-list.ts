import { EventEmitter } from 'node:events';
import { isOutOfSpace } from '@/lib/support/refusal';
import { takeTurns } from '@/lib/support/turns';
import { StateFile, type StateFormat } from '@/lib/support/state-file';

/** A list in a file. Changes take turns, and each counts only once it is on disk. */
export class StoredList<Item> extends EventEmitter<{ change: [] }> {
  private readonly inTurn = takeTurns();

  private constructor(
    private readonly file: StateFile<readonly Item[]>,
    public items: readonly Item[],
  ) {
    super();
  }

  static async open<Item>(path: string, format: StateFormat<readonly Item[]>): Promise<StoredList<Item>> {
    const file = new StateFile(path, format);
    return new StoredList(file, (await file.load()) ?? []);
  }

  /** `change` may refuse by throwing. With `despiteFullDisk` it counts even if there is no room to save it. */
  update(
    change: (items: readonly Item[]) => readonly Item[],
    { despiteFullDisk = false } = {},
  ): Promise<void> {
    return this.inTurn(async () => {
      const items = change(this.items);
      await this.file.save(items).catch((error: unknown) => {
        if (!despiteFullDisk || !isOutOfSpace(error)) throw error;
      });
      this.items = items;
      this.emit('change');
    });
  }
}
