import type { Rewind } from '@/lib/clusters/cluster';
import type { HeldMessageRow, RewindResult } from '@/lib/model/api/channels';
import type { HeldMessage, ReplayPoint } from '@/lib/model/channel';
import { counted } from '@/lib/support/words';
import { unmaskingOf } from '@/lib/model/grants';
import { producerTime } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';
import { checkName } from '../errors';
import { facet, findChannel, findTopic } from '../lookup';
import type { Call, Operations } from '../operation';
import { readerFor } from '../readers';
import { pinBound, pinHeld } from './bounds';
import { channelLoss, wholeChannelLoss } from './losses';

function replayPoint(point: string): ReplayPoint {
  return point === 'earliest' ? point : { timestampMs: Date.parse(point) };
}

function rewindResult({ replayed, partitions }: Rewind): RewindResult {
  return {
    replayed,
    partitions: partitions.map(({ partition, before, after }) => ({
      partition,
      before: String(before),
      after: String(after),
    })),
  };
}

function heldRow(message: HeldMessage, contents: Pick<HeldMessageRow, 'key' | 'value'>): HeldMessageRow {
  const { atMs, timestampMs, offset, ...rest } = message;
  const time = (ms: number | null): string | null => (ms === null ? null : producerTime(ms));
  return {
    ...rest,
    ...contents,
    offset: String(offset),
    at: time(atMs),
    timestamp: time(timestampMs),
  };
}

function setPaused({ managed, params, change }: Call<'channel.pause'>, paused: boolean): Promise<void> {
  const channels = facet(managed, 'channels');
  change.before = { paused: findChannel(managed, params).snapshot.paused };
  change.after = { paused };
  return channels.setPaused(params.topic, params.channel, paused);
}

export const channelOperations = {
  'channel.get': ({ managed, params }) => findChannel(managed, params).detail(),

  'channel.create': (call) => {
    const { managed, params, body, change } = call;
    const { name, from, ...settings } = body;
    checkName(name, managed.traits.names.channel!);
    // Its depth would tell which keys match.
    if (
      settings.route &&
      call.services.masks.of(params)?.fields.some(({ field }) => /^key$/i.test(field)) &&
      unmaskingOf(call.identity.grants, params) === 'never'
    )
      throw new Refusal(
        'forbidden',
        `The keys of ${params.topic} are masked, so a route takes the right to unmask.`,
      );
    change.target = { channel: name };
    change.after = body;
    if (from !== undefined || Object.values(settings).some((value) => value !== null && value !== 'none'))
      facet(managed, 'channelPolicies');
    return facet(managed, 'channels').create(
      params.topic,
      name,
      from === undefined ? settings : { ...settings, from: replayPoint(from) },
    );
  },

  'channel.update': ({ managed, params, body, change }) => {
    const policies = facet(managed, 'channelPolicies');
    const { settings } = findChannel(managed, params).snapshot;
    change.before = settings;
    change.after = { ...settings, ...body };
    return policies.update(params.topic, params.channel, body);
  },

  'channel.delete': ({ managed, params }) => ({
    preview: wholeChannelLoss(findChannel(managed, params), 'Deleting', managed.cluster),
    apply: () => facet(managed, 'channels').delete(params.topic, params.channel),
  }),

  'channel.empty': async (call) => {
    const { managed, params } = call;
    const preview = wholeChannelLoss(findChannel(managed, params), 'Emptying', managed.cluster);
    const bound = await pinBound(call, findTopic(managed, params));
    return { preview, apply: () => facet(managed, 'channels').empty(params.topic, params.channel, bound) };
  },

  'channel.pause': (call) => setPaused(call, true),

  'channel.resume': (call) => setPaused(call, false),

  'channel.rewind': async ({ managed, params, body }) => {
    const rewind = async (dryRun: boolean): Promise<RewindResult> =>
      rewindResult(
        await facet(managed, 'channelPolicies').rewind(params.topic, params.channel, replayPoint(body.to), {
          dryRun,
        }),
      );
    return { preview: await rewind(true), apply: () => rewind(false) };
  },

  'channel.held': async (call) => {
    const { managed, params } = call;
    const { which, limit, cursor, unmask } = call.query;
    const reader = readerFor(call, { unmask }, 'quick');
    const { messages, ...rest } = await facet(managed, 'heldMessages').list(params.topic, params.channel, {
      which,
      limit,
      after: cursor,
    });
    const contents = await reader.showHeld(messages);
    return { messages: messages.map((message, index) => heldRow(message, contents[index]!)), ...rest };
  },

  'channel.requeue': async (call) => {
    const { managed, params, change } = call;
    const { delayMs, ...asked } = call.body;
    const { selection, messages } = await pinHeld(call, asked);
    return {
      preview: {
        messages,
        summary: `This delivers ${counted(messages, 'message')} again, to ${params.channel} alone.`,
      },
      async apply() {
        const requeued = await facet(managed, 'heldMessages').requeue(
          params.topic,
          params.channel,
          selection,
          delayMs,
        );
        change.after = { ...asked, delayMs, requeued };
        return { requeued };
      },
    };
  },

  'channel.discard': async (call) => {
    const { managed, params, body, change } = call;
    const channel = findChannel(managed, params);
    const { selection, messages } = await pinHeld(call, body);
    return {
      preview: channelLoss(channel, 'Discarding from', messages, false),
      async apply() {
        const discarded = await facet(managed, 'heldMessages').discard(
          params.topic,
          params.channel,
          selection,
        );
        change.after = { ...body, discarded };
        return { discarded };
      },
    };
  },
} satisfies Partial<Operations>;
