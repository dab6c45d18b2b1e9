import { z } from 'zod';
import { optionalText } from './values';

const nameRule = z.object({
  pattern: z.string().describe('A regular expression that the whole name must match.'),
  rule: z.string().describe('The same in words.'),
});
export type NameRule = z.infer<typeof nameRule>;

const noun = z.string().describe('In the singular and in lower case.');

/** How a kind of cluster describes itself, so that no page or operation needs to know the kinds. */
export const traits = z
  .object({
    label: z.string().describe('What the system is called, such as `Kafka`.'),
    nouns: z
      .object({
        topic: noun.describe('What is published to, such as `topic` or `exchange`.'),
        partition: noun.describe('An ordered part of a topic, such as `partition` or `queue`.'),
        node: noun.describe('A server, such as `node` or `broker`.'),
        namespace: noun
          .nullable()
          .describe('What names are unique within, such as `vhost`. Null where that is the cluster.'),
      })
      .describe('The system’s own words.'),
    names: z
      .object({
        topic: nameRule.describe('For topics.'),
        channel: nameRule.optional().describe('For channels, where it has them.'),
      })
      .describe('Which names it accepts.'),
    addresses: z
      .array(
        z.object({
          id: z.string().describe('Its key in the cluster’s `addresses`.'),
          label: z.string(),
          publish: z
            .object({
              command: z.string().describe('`{address}` and `{topic}` stand for those.'),
              topics: z.string().describe('A regular expression for the names that the command can take.'),
            })
            .optional()
            .describe('A shell command that publishes a first message there.'),
        }),
      )
      .describe('The ways in for clients.'),
    presets: z
      .array(
        z.object({
          label: z.string(),
          hint: optionalText.describe('What to know before choosing it.'),
          config: z.record(z.string(), z.string()).describe('The settings that it stands for.'),
        }),
      )
      .describe('The usual ways for a new topic to keep its messages, the default first.'),
    has: z
      .object({
        partitions: z.boolean().optional().describe('A topic is divided into ordered parts.'),
        replicas: z.boolean().optional().describe('Nodes hold copies of each other’s messages.'),
        deadLetters: z.boolean().optional().describe('Messages that keep failing are set aside.'),
        liveResets: z
          .boolean()
          .optional()
          .describe('A group’s members take up a reset as they run, so they need not stop.'),
        ownPartitioner: z
          .boolean()
          .optional()
          .describe('All its clients place keys the same way, so there is none to choose.'),
      })
      .describe('What the system has, whether or not Sluice can change it.'),
    outflow: z
      .array(z.string())
      .optional()
      .describe('What becomes of its headers in another kind of cluster.'),
    intake: z
      .array(z.string())
      .optional()
      .describe('What becomes of messages that are copied in from another kind of cluster.'),
    messages: z
      .object({
        key: z.boolean().describe('A key.'),
        headers: z.boolean().describe('Headers.'),
        position: z.boolean().describe('A partition and an offset.'),
        tombstone: z.boolean().describe('A null value.'),
        timestamp: z.boolean().describe('A time that the publisher chooses.'),
        delay: z.boolean().describe('A delay before delivery.'),
      })
      .describe('What a message can carry besides its value.'),
  })
  .describe('How this kind of cluster describes itself.');
export type Traits = z.infer<typeof traits>;
