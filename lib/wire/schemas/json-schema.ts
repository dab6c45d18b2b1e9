import { Ajv, type Options, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import AjvDraft4 from 'ajv-draft-04';
import type { Reference } from './reference';

/** The library's validators also know keywords of other drafts, which a schema of this one may use as notes. */
const DRAFTS = {
  '04': { Validator: AjvDraft4, foreign: ['const', 'contains', 'propertyNames', 'if', 'then', 'else'] },
  '06': { Validator: Ajv, foreign: ['id', 'if', 'then', 'else'] },
  '07': { Validator: Ajv, foreign: ['id'] },
  '2019-09': { Validator: Ajv2019, foreign: ['id', 'dependencies'] },
  '2020-12': { Validator: Ajv2020, foreign: ['id', 'dependencies'] },
};
type Draft = keyof typeof DRAFTS;

/** Schemas in the wild hold escapes such as `\_`, which only the older syntax of patterns allows. */
function lenientPattern(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}

/** A schema that names no draft is of draft 7 to a registry, unless it has limits that only draft 4 can mean. */
function draftOf(text: string, $schema = ''): Draft {
  const named = /draft[-/](04|06|07|2019-09|2020-12)/.exec($schema)?.[1] as Draft | undefined;
  return named ?? (/"exclusiveM(in|ax)imum"\s*:\s*(true|false)/.test(text) ? '04' : '07');
}

/** The library takes OpenAPI's `nullable` for a keyword, which no draft does. */
function parseSchema(text: string): { $schema?: string } {
  const withoutNullable = (name: string, value: unknown): unknown =>
    name === 'nullable' && typeof value === 'boolean' ? undefined : value;
  return JSON.parse(text, withoutNullable) as object;
}

export function compileJsonSchema(text: string, references: Reference[]): ValidateFunction {
  const schema = parseSchema(text);
  const draft = draftOf(text, schema.$schema);
  const options: Options = {
    strict: false,
    logger: false,
    validateSchema: false,
    validateFormats: false,
    ownProperties: true,
    // Or 19.99 would be no multiple of 0.01.
    multipleOfPrecision: 6,
    ignoreKeywordsWithRef: !draft.startsWith('20'),
    code: { regExp: Object.assign(lenientPattern, { code: 'lenientPattern' }) },
  };
  const validator = new DRAFTS[draft].Validator(options);
  for (const keyword of DRAFTS[draft].foreign) validator.removeKeyword(keyword);
  for (const { name, schema } of references) validator.addSchema(parseSchema(schema), name);
  return validator.compile(schema);
}
