import { EventEmitter } from 'node:events';
import { isOutOfSpace, Refusal } from '@/lib/support/refusal';
import { takeTurns } from '@/lib/support/turns';
import { StateFile, type StateFormat } from '@/lib/support/state-file';
import { messageOf } from '@/lib/support/words';

const RETRY_MS = 1000;

/** A list in a file. Changes take turns, and each counts only once it is on disk. */
export class StoredList<Item> extends EventEmitter<{ change: [] }> {
  private readonly inTurn = takeTurns();
  private retry?: NodeJS.Timeout;

  private constructor(
    private readonly file: StateFile<readonly Item[]>,
    public items: readonly Item[],
  ) {
    super();
  }

  static async open<Item>(path: string, format: StateFormat<readonly Item[]>): Promise<StoredList<Item>> {
    const file = new StateFile(path, format);
    const items = await file.load();
    await file.keepSpare();
    return new StoredList(file, items ?? []);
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
      await this.file.keepSpare();
    });
  }

  /** For a change that takes access away. It holds at once, whatever the disk does, and is saved even on a full one. */
  revoke(change: (items: readonly Item[]) => readonly Item[]): Promise<void> {
    return this.inTurn(async () => {
      this.items = change(this.items);
      this.emit('change');
      await this.file.saveDespiteFullDisk(this.items).catch((error: unknown) => {
        this.saveLater();
        throw new Refusal(
          'partial_failure',
          `The change holds, but a restart would undo it, because it cannot be saved (${messageOf(error)}). Sluice keeps trying.`,
        );
      });
    });
  }

  private saveLater(): void {
    const save = (): Promise<void> => this.inTurn(() => this.file.saveDespiteFullDisk(this.items));
    clearTimeout(this.retry);
    this.retry = setTimeout(() => void save().catch(() => this.saveLater()), RETRY_MS).unref();
  }
}
