import type { FieldPath } from '@/lib/model/field-path';
import type { StoredMessage } from '@/lib/model/message';
import { asBuffer } from '../bytes';
import { JsonSkimmer, UNSURE } from './json-skimmer';
import type { MessageFields } from './message-fields';

/** Undefined where the message has no such field. */
export type FieldReader = (fields: MessageFields) => unknown;

/** Gives what `fields.at(path)` would, without decoding a value of which `readsPlainly` holds. */
export function fieldReader(path: FieldPath, readsPlainly: (message: StoredMessage) => boolean): FieldReader {
  const [root, ...steps] = path;
  if (root !== 'value' || steps.length === 0 || !steps.every((step) => typeof step === 'string'))
    return (fields) => fields.at(path);
  const skimmer = new JsonSkimmer(steps);
  return (fields) => {
    const { message } = fields;
    const skims = message.value && !fields.isDecoded && readsPlainly(message);
    const data = skims ? skimmer.read(asBuffer(message.value!)) : UNSURE;
    return data === UNSURE ? fields.at(path) : data;
  };
}
