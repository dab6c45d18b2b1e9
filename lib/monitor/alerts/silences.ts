import type { Silence } from '@/lib/model/api/alerts';
import type { Finding } from '@/lib/model/api/monitoring';
import { matchesPattern } from '@/lib/model/names';

export function isCurrent({ until }: Silence): boolean {
  return Date.parse(until) > Date.now();
}

/** A pattern may leave out the kind, so `orders/billing` matches `channel orders/billing`. */
export function matchesSubject(pattern: string, label: string): boolean {
  const wanted = pattern
    .trim()
    .replace(/^(Cluster|Node|Topic|Channel|Group|Queue|Connector)(?= |$)/, (kind) => kind.toLowerCase());
  return matchesPattern(wanted, label) || matchesPattern(wanted, label.slice(label.indexOf(' ') + 1));
}

/** A silence on a subject also covers the findings that the subject causes. */
export function covers(silence: Silence, cluster: string, { rule, subject, cause }: Finding): boolean {
  if (!isCurrent(silence) || (silence.cluster ?? cluster) !== cluster) return false;
  const pattern = silence.subject ?? '*';
  if ((silence.rule ?? rule) === rule && matchesSubject(pattern, subject)) return true;
  if (cause === undefined || !matchesSubject(pattern, cause)) return false;
  return silence.rule === undefined || (silence.rule === 'node_down' && cause.startsWith('node '));
}
