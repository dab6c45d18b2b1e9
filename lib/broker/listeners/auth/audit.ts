import type { WireAction } from '@/lib/model/wire-action';

export type AuditSink = (action: WireAction) => void;
export type Attempt = Omit<WireAction, 'protocol' | 'address' | 'token' | 'refusal' | 'effect'>;

const WINDOW_MS = 60_000;
const MAX_DENIALS_A_WINDOW = 100;
const MAX_TEXT_LENGTH = 512;

/** Refused clients retry for ever, and must not push everything else out of the audit trail. */
export function withoutRepeats(sink: AuditSink): AuditSink {
  const reported = new Map<string | undefined, Set<string>>();
  let windowEndMs = 0;
  return (denial) => {
    if (performance.now() >= windowEndMs) {
      reported.clear();
      windowEndMs = performance.now() + WINDOW_MS;
    }
    const seen = reported.get(denial.token) ?? new Set();
    if (seen.size >= MAX_DENIALS_A_WINDOW) return;
    const [topic, channel, group, refusal] = [denial.topic, denial.channel, denial.group, denial.refusal].map(
      (text) => text?.slice(0, MAX_TEXT_LENGTH),
    );
    const host = denial.address.replace(/:\d+$/, '');
    const key = JSON.stringify([denial.protocol, host, denial.action, topic, channel, group, refusal]);
    if (seen.has(key)) return;
    reported.set(denial.token, seen.add(key));
    sink({ ...denial, topic, channel, group, refusal });
  };
}
