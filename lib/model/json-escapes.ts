const ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;

/** Replaces each of JSON's escapes with the character that it stands for. */
export function unescapeJson(text: string): string {
  return text.replace(ESCAPE, (escape) => JSON.parse(`"${escape}"`) as string);
}

/** Spells out only the escapes that hide a visible character, such as `\u00f6`. The result is the same JSON. */
export function revealEscapes(json: string): string {
  return json.replace(/\\\\|\\\/|\\ud[89ab]\w\w\\ud[c-f]\w\w|\\u\w{4}/gi, (escape) => {
    const revealed = unescapeJson(escape);
    return /^[^\p{C}\p{Z}"\\]$/u.test(revealed) ? revealed : escape;
  });
}
