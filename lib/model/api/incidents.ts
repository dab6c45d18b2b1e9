import { z } from 'zod';
import type { Endpoint } from './endpoint';
import { finding } from './monitoring';
import { count, optionalText, pageLimit, time } from './values';

export const changeKinds = ['setting', 'action', 'election', 'node', 'members'] as const;

const pastFinding = finding.extend({
  until: time.nullable().describe('When it ended. Null until something proves that it is over.'),
  recovery: optionalText.describe('What proved that.'),
});
export type PastFinding = z.infer<typeof pastFinding>;

const incidentRow = z.object({
  cluster: z.string(),
  finding: pastFinding.describe('The one that leads it: the worst, and of those the cause.'),
  findingCount: count,
  since: time,
  until: time.nullable().describe('Null while any of its findings lasts.'),
});
export type IncidentRow = z.infer<typeof incidentRow>;

export const shift = z.object({
  before: z.number().describe('Messages a second, in the quarter of an hour before the trouble.'),
  during: z.number().describe('Messages a second, in its first five minutes.'),
});
export type Shift = z.infer<typeof shift>;

const incident = incidentRow.extend({
  findings: z.array(pastFinding).describe('The worst 50.'),
  sides: z
    .object({
      consumers: z
        .object({
          from: count.describe('How many there were.'),
          to: count.describe('How many were left.'),
          at: time,
        })
        .nullable()
        .describe('How its clients or members fell. Null where they were not seen to.'),
      published: shift.nullable().describe('Null where history has too little to compare.'),
      consumed: shift.nullable().describe('Null where history has too little to compare.'),
    })
    .describe('Which side moved.'),
  summary: z.string().describe('`sides` as a sentence, with its time in UTC.'),
  changes: z
    .array(z.object({ at: time, kind: z.enum(changeKinds), message: z.string() }))
    .describe('From a quarter of an hour before it to its end, oldest first.'),
});
export type Incident = z.infer<typeof incident>;

const reading = {
  method: 'GET',
  role: 'viewer',
  scope: 'visible',
  facet: null,
  changes: 'nothing',
  payloads: 'none',
  audit: null,
} as const;

export const incidentEndpoints = {
  'incident.list': {
    ...reading,
    path: '/incidents',
    summary: 'The incidents of the last 30 days on all clusters: open ones first, then the latest',
    query: z.strictObject({
      cluster: z.string().optional(),
      search: z.string().max(256).optional(),
      limit: pageLimit(200, 1000),
    }),
    response: z.object({
      incidents: z.array(incidentRow).describe('Findings that share a subject or a cause are one.'),
      total: count,
    }),
  },
  'incident.get': {
    ...reading,
    path: '/clusters/{cluster}/incidents/{finding}',
    summary: 'The incident that a finding belongs to, with what changed around it',
    query: z.strictObject({
      at: time.optional().describe('The finding’s `since`, as its id may recur. By default, the latest.'),
    }),
    response: incident,
  },
} as const satisfies Record<string, Endpoint>;
