import { groupBy } from 'es-toolkit';
import { type Difference, HIDDEN } from '@/lib/model/diff';
import type { ConfigChanges, ConfigEntry } from '@/lib/model/topic';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import { invalidField, Refusal } from '@/lib/support/refusal';
import { counted, few, messageOf } from '@/lib/support/words';
import { facet, findNode } from '../lookup';
import type { Operations } from '../operation';

/** What tells one node from another. */
const IDENTITY = /^(broker\.id|node\.id|broker\.rack|(advertised\.)?listeners)$/;
const SECRET = /password|secret|jaas|ssl\.(key|trust)store\.(key|certificate)/;

const allNodes = ({ collector }: ManagedCluster): number[] =>
  [...collector.requireView().nodes.keys()].map(Number);

function changesOn(node: number, current: ConfigEntry[], config: ConfigChanges): Difference[] {
  return Object.entries(config).flatMap(([name, after]) => {
    const entry = current.find((each) => each.name === name);
    // Kafka takes any name for a broker, so a misspelt one would be saved and do nothing.
    if (!entry && !/^listener\.name\.|\.throttled\.rate$|\.io\.max\.bytes/.test(name))
      throw invalidField('config', `Node ${node} has no setting ${name}.`);
    if (entry?.readOnly)
      throw invalidField('config', `${name} can be changed only in the node’s file, with a restart.`);
    const shown = (value: string | null): string | null =>
      SECRET.test(name) && value !== null ? HIDDEN : value;
    return { name: `${name} on node ${node}`, before: shown(entry?.value ?? null), after: shown(after) };
  });
}

export const nodeTuningOperations = {
  'node.configure': async ({ managed, params, body: { config, everyNode } }) => {
    const tuning = facet(managed, 'nodeTuning');
    const named = Number(findNode(managed, params).snapshot.id);
    const nodes = everyNode ? allNodes(managed) : [named];
    const changes = await Promise.all(
      nodes.map(async (node) => {
        const own = changesOn(node, await facet(managed, 'nodeConfig').describe(node), config);
        await tuning.alter(node, config, { validateOnly: true });
        return own;
      }),
    );
    return {
      preview: {
        summary: `This takes effect at once on ${counted(nodes.length, 'node')}, and outlasts a restart.`,
        changes: changes.flat(),
      },
      async apply() {
        for (const [index, node] of nodes.entries()) {
          await tuning.alter(node, config).catch((error: unknown) => {
            if (index === 0) throw error;
            throw new Refusal(
              'partial_failure',
              `Only node ${few(nodes.slice(0, index))} changed. ${messageOf(error)}`,
            );
          });
        }
      },
    };
  },

  'node.differences': async ({ managed }) => {
    const nodes = allNodes(managed);
    const answers = await Promise.all(
      nodes.map((node) =>
        facet(managed, 'nodeConfig')
          .describe(node)
          .catch(() => null),
      ),
    );
    const heard = nodes.flatMap((node, index) => {
      const entries = answers[index];
      return entries ? { node, values: new Map(entries.map(({ name, value }) => [name, value])) } : [];
    });
    const names = [...new Set(heard.flatMap(({ values }) => [...values.keys()]))].filter(
      (name) => !IDENTITY.test(name),
    );
    const settings = names.sort().map((name) => ({
      name,
      values: Object.values(groupBy(heard, ({ values }) => JSON.stringify(values.get(name) ?? null))).map(
        (alike) => ({
          value: alike[0]!.values.get(name) ?? null,
          nodes: alike.map(({ node }) => node),
        }),
      ),
    }));
    return {
      settings: settings.filter(({ values }) => values.length > 1),
      silentNodes: nodes.filter((_, index) => !answers[index]),
    };
  },

  'node.logDirectories': async ({ managed, params }) => ({
    directories: await facet(managed, 'nodeTuning').logDirectories(
      Number(findNode(managed, params).snapshot.id),
    ),
  }),
} satisfies Partial<Operations>;
