/** The object or list that a text holds, or null while it holds none. */
export function parseJsonText<Value extends object>(text: string): Value | null {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' ? (value as Value | null) : null;
  } catch {
    return null;
  }
}
