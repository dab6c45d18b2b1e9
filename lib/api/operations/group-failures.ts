import { sumBy } from 'es-toolkit';
import type { DeadLetterSpan } from '@/lib/clusters/cluster';
import { counted } from '@/lib/support/words';
import { facet, findGroup } from '../lookup';
import type { Call, Operations } from '../operation';

/** The oldest that wait, up to the call's limit. After a preview, none that came later, and none twice. */
async function chosenSpans({
  managed,
  params,
  body,
  binding,
}: Call<'group.replayDead'>): Promise<DeadLetterSpan[]> {
  const waiting = await facet(managed, 'groupDeadLetters').waiting(findGroup(managed, params).subject.name);
  const shown = await binding.pin(() => {
    let room = body.limit ?? Infinity;
    return waiting.map(({ partition, low, high }) => {
      const taken = Math.min(room, high - low);
      room -= taken;
      return { partition, low, high: low + taken };
    });
  });
  return shown
    .map((span) => ({
      ...span,
      low: Math.max(span.low, waiting.find(({ partition }) => partition === span.partition)?.low ?? Infinity),
    }))
    .filter(({ low, high }) => low < high);
}

export const groupFailureOperations = {
  'group.failures': ({ managed, params }) => {
    const { snapshot, subscriptions } = findGroup(managed, params);
    const { retryTopic = null, deadLetters } = snapshot;
    return {
      retryTopic,
      retriesDue: subscriptions.get(retryTopic ?? '')?.totals.lag ?? null,
      deadLetterTopic: deadLetters?.topic ?? null,
      dead: deadLetters?.count ?? null,
    };
  },

  'group.replayDead': async (call) => {
    const { managed, params, change } = call;
    const spans = await chosenSpans(call);
    const messages = sumBy(spans, ({ low, high }) => high - low);
    return {
      preview: {
        messages,
        summary: `This delivers ${counted(messages, 'dead letter')} again, to ${params.group} alone. One that fails again comes back as a new dead letter.`,
      },
      apply: async () =>
        (change.after = { replayed: await facet(managed, 'groupDeadLetters').replay(params.group, spans) }),
    };
  },

  'group.dismissDead': async (call) => {
    const { managed, params } = call;
    const spans = await chosenSpans(call);
    const messages = sumBy(spans, ({ low, high }) => high - low);
    return {
      preview: {
        messages,
        summary: `This stops counting ${counted(messages, 'dead letter')} of ${params.group}, and leaves them out of later replays. They can still be read until retention removes them.`,
      },
      apply: () => facet(managed, 'groupDeadLetters').dismiss(params.group, spans),
    };
  },
} satisfies Partial<Operations>;
