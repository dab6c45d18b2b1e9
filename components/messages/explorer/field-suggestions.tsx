import type { ReactNode } from 'react';
import { useFields } from './use-fields';

const MAX_SUGGESTIONS = 20;
/** The name that is being typed at the end of an expression. */
const LAST_NAME = /(?<=^|[\s(!&|,])(?:[a-z_][\w.]*(?:\[[^\]]*\]?[\w.]*)*)?$/i;

/** A list for an input of that `list`, which completes the last name in `typed` with the fields of recent messages. */
export function FieldSuggestions({
  id,
  topic,
  typed,
}: {
  id: string;
  topic: string;
  typed: string;
}): ReactNode {
  const fields = useFields(topic);
  const name = LAST_NAME.exec(typed)?.[0];
  const before = typed.slice(0, typed.length - (name?.length ?? 0));
  const isInText = before.split('"').length % 2 === 0;
  const fitting =
    name === undefined || isInText
      ? []
      : fields.filter(({ path }) => path !== name && path.toLowerCase().includes(name.toLowerCase()));
  return (
    <datalist id={id}>
      {fitting.slice(0, MAX_SUGGESTIONS).map(({ path, types }) => (
        <option key={path} value={before + path}>
          {types.join(' or ')}
        </option>
      ))}
    </datalist>
  );
}
