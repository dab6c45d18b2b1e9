import { z } from 'zod';
import { type HeartbeatSettings, silence, thresholdRule, webhookSettings } from '@/lib/model/api/alerts';
import { finding, messageLocation } from '@/lib/model/api/monitoring';

/** Its offset and time are the cluster's, whatever the API would make of them. */
export const savedFinding = finding.extend({
  since: z.string(),
  stuckOn: messageLocation.extend({ offset: z.string() }).nullable(),
});

const notice = z.object({
  status: z.enum(['firing', 'resolved', 'test']),
  cluster: z.string(),
  at: z.string(),
  finding: savedFinding,
  /** The other findings of the same incident. */
  related: z.array(savedFinding).optional(),
  /** The incident's page. */
  url: z.string().optional(),
});
export type Notice = z.infer<typeof notice>;

const alert = z.object({
  cluster: z.string(),
  finding: savedFinding,
  /** The webhooks that heard it fire, and so must hear it clear. */
  told: z.array(z.string()),
  /** It may clear if it is still absent then. */
  clearAtMs: z.number(),
  /** Shared by the findings that page together. */
  incident: z.string().optional(),
  pagedAtMs: z.number().optional(),
});
export type Alert = z.infer<typeof alert>;

const deliveries = z.object({
  lastDeliveredAt: z.string().nullable(),
  lastError: z.string().nullable(),
  /** The alerts that an Alertmanager holds, and forgets unless they are repeated. */
  held: z.array(notice),
});
export type Deliveries = z.infer<typeof deliveries>;

export const savedAlerts = z.object({
  webhooks: z.record(z.string(), webhookSettings),
  rules: z.record(z.string(), thresholdRule),
  silences: z.array(silence),
  alerts: z.array(alert),
  pending: z.record(z.string(), z.array(notice)),
  deliveries: z.record(z.string(), deliveries).optional(),
});
export type SavedAlerts = z.infer<typeof savedAlerts>;

export type AlertSettings = Pick<SavedAlerts, 'webhooks' | 'rules'> & {
  heartbeat?: HeartbeatSettings;
  /** What notices link to. */
  consoleUrl?: string;
};
