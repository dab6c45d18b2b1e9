import { Volume } from './volume';

/** A volume whose disk is memory. There is nothing to flush, so it needs no journal and no rounds. */
export class MemoryVolume extends Volume {
  override append(path: string, position: number, chunk: Buffer): void {
    this.use((disk) => disk.write(path, position, [chunk]));
  }

  override afterFlush(task: () => void): void {
    void Promise.resolve().then(task);
  }
}
