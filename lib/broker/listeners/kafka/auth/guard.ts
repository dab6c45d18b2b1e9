import type { AuditAction } from '@/lib/model/audit-actions';
import type { Broker } from '@/lib/broker/engine/broker';
import { readAssignment } from '@/lib/wire/kafka/consumer-protocol';
import type { Role } from '@/lib/model/grants';
import type { Caller } from '../../auth/caller';
import { KafkaError } from '../errors';

/** The role that a request takes on whatever it names, and what the audit trail calls it. */
export interface Need {
  role: Role;
  action: AuditAction;
  /** It is served to clients that have not logged in. */
  beforeLogin?: true;
}

/** Undefined stands for topics that cannot be told, which only a role on the whole broker covers. */
type TopicNames = readonly (string | undefined)[];

/** Holds one request to the role that it needs. The `require` methods throw a `Denial`. */
export class Guard {
  constructor(
    private readonly broker: Broker,
    private readonly caller: Caller,
    private readonly need: Need,
  ) {}

  allowsTopic(topic: string, role = this.need.role): boolean {
    return this.caller.permissions.has(role, topic);
  }

  allowsCluster(role: Role): boolean {
    return this.caller.permissions.has(role);
  }

  /** A group is as private as its topics: those that it has commits on, and those that its members ask for. */
  allowsGroup(groupId: string, alsoOn: () => TopicNames = () => [], role = this.need.role): boolean {
    const { permissions } = this.caller;
    if (permissions.has(role)) return true;
    const { groups, topics } = this.broker;
    const committed = [...groups.commitsOf(groupId).keys()].flatMap((id) => topics.byId(id)?.name ?? []);
    const members = [...(groups.all.get(groupId)?.members.values() ?? [])];
    const names = [
      ...committed,
      ...members.flatMap(({ subscription }): TopicNames => subscription ?? [undefined]),
      ...alsoOn(),
    ];
    return permissions.hasSomewhere(role) && names.every((name) => permissions.has(role, name));
  }

  /** A transactional id is as private as the topics of its latest transaction. */
  allowsTransaction(id: string): boolean {
    const { permissions } = this.caller;
    const { role } = this.need;
    if (permissions.has(role)) return true;
    const partitions = this.broker.transactions.get(id)?.partitions ?? [];
    return (
      permissions.hasSomewhere(role) && partitions.every(({ topic }) => permissions.has(role, topic.name))
    );
  }

  requireTransaction(id: string): void {
    if (this.allowsTransaction(id)) return;
    const message = `This takes the role ${this.need.role} on every topic of this transactional id, which the token lacks.`;
    this.caller.reportRefusal({ action: this.need.action }, message);
    throw new KafkaError('TRANSACTIONAL_ID_AUTHORIZATION_FAILED', message);
  }

  requireTopic(topic: string): void {
    const { role, action } = this.need;
    if (!this.allowsTopic(topic)) throw this.caller.deny(role, { action, topic });
  }

  requireGroup(group: string, alsoOn?: () => TopicNames): void {
    const { role, action } = this.need;
    if (!this.allowsGroup(group, alsoOn)) throw this.caller.deny(role, { action, group });
  }

  requireCluster(role: Role = this.need.role, action = this.need.action): void {
    this.caller.require(role, { action });
  }

  requireSomeTopic(): void {
    if (!this.caller.permissions.hasSomewhere(this.need.role)) this.requireCluster();
  }
}

/** A leader could otherwise set a member with a wider token to read what the leader may not. */
export function topicsAssigned(assignments: { assignment: Buffer }[]): TopicNames {
  return assignments.flatMap(
    ({ assignment }): TopicNames => readAssignment(assignment)?.map(({ topic }) => topic) ?? [undefined],
  );
}
