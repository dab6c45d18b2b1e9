import { diffOf } from '@/lib/model/diff';
import type { GroupSnapshot } from '@/lib/model/snapshot';
import { sumKnown } from '@/lib/monitor/collecting/meter';
import { invalidField, Refusal } from '@/lib/support/refusal';
import { counted } from '@/lib/support/words';
import { facet, findGroup } from '../lookup';
import type { Operations } from '../operation';
import { messagesInWords } from './losses';
import { requireCommits } from './reset-offsets';

const byPlace = (partitions: GroupSnapshot['partitions']): Record<string, number | null> =>
  Object.fromEntries(
    partitions.map(({ topic, partition, committed }) => [`${topic}/${partition}`, committed]),
  );

export const groupRepairOperations = {
  'group.forgetTopic': ({ managed, params, body: { topic }, change }) => {
    const group = findGroup(managed, params);
    requireCommits(group.snapshot);
    const own = group.detail().partitions.filter((each) => each.topic === topic && each.committed !== null);
    if (own.length === 0) throw invalidField('topic', 'The group has no offsets there.');
    const unread = own.some(({ lag }) => lag === null) ? null : sumKnown(own, ({ lag }) => lag);
    change.target = { topic };
    change.before = own.map(({ partition, committed }) => ({ topic, partition, offset: committed }));
    return {
      preview: {
        summary: `${params.group} forgets its place in ${topic}, with ${messagesInWords(unread, false)} unread. The topic keeps them.`,
        messages: unread,
        upperBound: false,
        sizeBytes: null,
        partitions: own.map(({ partition, lag }) => ({ topic, partition, messages: lag })),
        consumers: [{ kind: 'group', name: params.group, unread }],
      },
      apply: () =>
        facet(managed, 'groupRepairs').forgetTopic(
          params.group,
          topic,
          own.map(({ partition }) => partition),
        ),
    };
  },

  'group.removeMember': ({ managed, params, body: { instanceId }, change }) => {
    const member = findGroup(managed, params)
      .detail()
      .members.find((each) => each.instanceId === instanceId);
    if (!member) throw invalidField('instanceId', 'The group has no such static member.');
    change.target = { instanceId };
    return {
      preview: {
        summary: `The group rebalances, and hands on the ${counted(member.partitionCount, 'partition')} of ${instanceId}. If that still runs, it joins again.`,
      },
      apply: () => facet(managed, 'groupRepairs').removeStaticMember(params.group, instanceId),
    };
  },

  'group.copyOffsets': async ({ managed, params, body: { to }, binding, change }) => {
    const source = findGroup(managed, params).snapshot;
    const target = managed.collector.view.groups.get(to)?.snapshot;
    if (to === source.id) throw invalidField('to', 'Name another group.');
    [source, target ?? []].flat().forEach(requireCommits);
    if (target?.members.length)
      throw new Refusal('conflict', `${to} has active members. Stop them to change its offsets.`);
    const commits = await binding.pin(() => source.partitions.filter(({ committed }) => committed !== null));
    if (commits.length === 0) throw new Refusal('conflict', `${source.id} has no offsets to copy.`);
    const before = byPlace(target?.partitions ?? []);
    const changes = diffOf(before, { ...before, ...byPlace(commits) });
    change.target = { to };
    return {
      preview: {
        summary: target
          ? `This moves ${to} on ${counted(changes.length, 'partition')}. It skips or repeats the messages in between.`
          : `This creates the group ${to}, with offsets on ${counted(changes.length, 'partition')}.`,
        changes,
      },
      apply: () =>
        facet(managed, 'groups').setOffsets(
          to,
          commits.map(({ topic, partition, committed }) => ({ topic, partition, offset: committed })),
        ),
    };
  },
} satisfies Partial<Operations>;
