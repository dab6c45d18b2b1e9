import type { Traits } from '@/lib/model/api/traits';

const HOUR_MS = 3_600_000;

const keptFor = (label: string, ms: number): Traits['presets'][number] => ({
  label,
  hint: null,
  config: { 'retention.ms': String(ms) },
});

/** For clusters that take Kafka's topic settings. */
export const retentionPresets: Traits['presets'] = [
  { label: 'The cluster’s default', hint: null, config: {} },
  keptFor('For an hour', HOUR_MS),
  keptFor('For a day', 24 * HOUR_MS),
  keptFor('For 30 days', 30 * 24 * HOUR_MS),
  keptFor('For ever', -1),
  {
    label: 'The latest of each key',
    hint: 'Each message then needs a key.',
    config: { 'cleanup.policy': 'compact' },
  },
];
