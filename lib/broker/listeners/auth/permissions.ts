import { allows, allowsSome, type Grant, type Role, roles, unmaskingOf } from '@/lib/model/grants';
import { BUNDLED_ID } from '@/lib/model/broker-settings';
import { matchesPattern } from '@/lib/model/names';

/** Clients choose the names, so only so many are remembered, and none longer than a topic's. */
const MAX_REMEMBERED = 4096;
const MAX_NAME_LENGTH = 255;

/** What some grants allow on this broker. Patterns are matched once for each topic. */
export class Permissions {
  private readonly onCluster: Role[];
  private readonly onTopics = new Map<string, Role[]>();

  constructor(
    private readonly grants: readonly Grant[],
    private readonly maskedTopics: readonly string[] = [],
  ) {
    this.onCluster = this.rolesOn(undefined);
  }

  /** Without a topic, this asks about the whole broker. */
  has(role: Role, topic?: string): boolean {
    const mayBeMasked = role === 'reader' && topic !== undefined && this.maskedTopics.length > 0;
    if (!mayBeMasked && this.onCluster.includes(role)) return true;
    if (topic === undefined || topic.length > MAX_NAME_LENGTH) return false;
    let held = this.onTopics.get(topic);
    if (!held) {
      if (this.onTopics.size >= MAX_REMEMBERED) this.onTopics.clear();
      this.onTopics.set(topic, (held = this.rolesOn(topic)));
    }
    return held.includes(role);
  }

  hasSomewhere(role: Role): boolean {
    return allowsSome(this.grants, role, BUNDLED_ID);
  }

  isMasked(topic: string | undefined): boolean {
    return (
      topic !== undefined &&
      this.maskedTopics.some((pattern) => matchesPattern(pattern, topic)) &&
      unmaskingOf(this.grants, { cluster: BUNDLED_ID, topic }) === 'never'
    );
  }

  private rolesOn(topic: string | undefined): Role[] {
    const held = roles.filter((role) => allows(this.grants, role, { cluster: BUNDLED_ID, topic }));
    return this.isMasked(topic) ? held.filter((role) => role !== 'reader') : held;
  }
}
