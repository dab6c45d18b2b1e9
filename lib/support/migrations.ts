import { Refusal } from './refusal';

/** Turns data of one format into the next. A crash can interrupt it, so it must be safe to run again. */
export type Migration<Data> = (data: Data) => void | Promise<void>;

export interface StoredData<Data> {
  /** Its directory, for messages. */
  place: string;
  format: number;
  data: Data;
  /** Records that the data now has this format. */
  setFormat(format: number): void | Promise<void>;
}

/** The history of one part of the data directory. The first migration leads from format 1 to format 2. */
export class Migrations<Data> {
  constructor(private readonly steps: readonly Migration<Data>[]) {}

  get latestFormat(): number {
    return this.steps.length + 1;
  }

  checkReadable(place: string, format: number): void {
    if (Number.isInteger(format) && format >= 1 && format <= this.latestFormat) return;
    throw new Refusal(
      'conflict',
      `${place} has format ${format}, which this version cannot read. Upgrade Sluice.`,
    );
  }

  /** Brings the data up to the latest format. After an interruption it goes on from the last finished step. */
  async run(stored: StoredData<Data>): Promise<void> {
    this.checkReadable(stored.place, stored.format);
    for (let { format } = stored; format < this.latestFormat; format++) {
      await this.steps[format - 1]!(stored.data);
      await stored.setFormat(format + 1);
    }
  }
}
