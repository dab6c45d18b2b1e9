import type { AuditEntry, AuditFilter } from '@/lib/model/api/audit';

export interface AuditSearch extends AuditFilter {
  /** By id. The page shows a cluster's name, so that is what people type. */
  clusterNames?: ReadonlyMap<string, string>;
}

export interface EntryTest {
  /** Rules most lines out before they are parsed. */
  mayMatch(line: string): boolean;
  matches(entry: AuditEntry): boolean;
}

/** An entry matches if each word of the search is somewhere in what it says. The names of its fields do not count. */
export function entryTest({ search = '', cluster, outcome, clusterNames }: AuditSearch): EntryTest {
  const words = search
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const names = [...(clusterNames?.values() ?? [])].join(' ').toLowerCase();
  const storedWords = words
    .filter((word) => !names.includes(word))
    .map((word) => JSON.stringify(word).slice(1, -1));
  return {
    mayMatch(line) {
      const text = line.toLowerCase();
      return storedWords.every((word) => text.includes(word));
    },
    matches(entry) {
      if (cluster !== undefined && entry.cluster !== cluster) return false;
      if (outcome !== undefined && entry.outcome !== outcome) return false;
      if (words.length === 0) return true;
      const said = [
        ...valuesIn({ ...entry, id: null }),
        ...Object.keys(entry.target),
        clusterNames?.get(entry.cluster ?? ''),
      ];
      const text = said.join(' ').toLowerCase();
      return words.every((word) => text.includes(word));
    },
  };
}

function valuesIn(value: unknown): unknown[] {
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(valuesIn) : [value];
}
