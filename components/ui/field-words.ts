import { capitalise } from './format';

const spaced = (name: string): string => name.replace(/(?<=[a-z])[A-Z]/g, (c) => ` ${c.toLowerCase()}`);

/** The API begins a complaint with the path of its field, such as `grants.0.topics`, which no form shows. */
export function withFieldInWords({ message, field }: Error & { field?: string }): string {
  if (!field || !message.startsWith(`${field}: `)) return message;
  // What follows `config` is the name of a setting, which the user typed as it stands.
  if (field.startsWith('config.')) return message.slice('config.'.length);
  const words = spaced(field)
    .replace(/s?\.(\d+)(?=\.|$)/g, (_, index: string) => ` ${Number(index) + 1}`)
    .replaceAll('.', ', ');
  return capitalise(words) + message.slice(field.length);
}
