import type { ConnectorRow } from '@/lib/model/api/connect';
import type { Health, MessageLocation, Subject } from '@/lib/model/api/monitoring';
import { connectorId, type ConnectorSnapshot } from '@/lib/model/connect';
import type { GroupTracker } from './group-tracker';
import type { Tracked } from './subject';

export class ConnectorTracker implements Tracked {
  readonly subject: Subject;
  health: Health = 'ok';
  group: GroupTracker | undefined;

  constructor(public snapshot: ConnectorSnapshot) {
    this.subject = { kind: 'connector', name: connectorId(snapshot) };
  }

  update(snapshot: ConnectorSnapshot, groups: Map<string, GroupTracker>): void {
    this.snapshot = snapshot;
    this.group = snapshot.group === null ? undefined : groups.get(snapshot.group);
  }

  get outOfSight(): boolean {
    return this.snapshot.state === 'UNKNOWN';
  }

  get failedOn(): MessageLocation | null {
    const { failedOn } = this.snapshot;
    return (
      failedOn && { topic: failedOn.topic, partition: failedOn.partition, offset: String(failedOn.offset) }
    );
  }

  figures(): ReturnType<Tracked['figures']> {
    return { backlog: this.group?.snapshot.partitions.length ? this.group.status.backlog : null };
  }

  row(): ConnectorRow {
    return {
      ...this.snapshot,
      health: this.health,
      group: this.group?.subject.name ?? null,
      lag: this.figures().backlog ?? null,
      failedOn: this.failedOn,
    };
  }
}
