/** The imports that registries take as built in, and so leave out of a schema's references. */
import protobuf from 'protobufjs';
import api from 'protobufjs/google/protobuf/api.json';
import descriptor from 'protobufjs/google/protobuf/descriptor.json';
import type from 'protobufjs/google/protobuf/type.json';

const numbered = (names: string): string =>
  names
    .split(' ')
    .map((name, number) => `${name} = ${number};`)
    .join(' ');

/** Fields that are numbered from 1, in order. */
const fields = (list: string): string =>
  list
    .split(', ')
    .map((field, index) => `${field} = ${index + 1};`)
    .join(' ');

const GOOGLE_TYPES: Record<string, string> = {
  calendar_period: `enum CalendarPeriod { ${numbered('CALENDAR_PERIOD_UNSPECIFIED DAY WEEK FORTNIGHT MONTH QUARTER HALF YEAR')} }`,
  color: `import "google/protobuf/wrappers.proto";
    message Color { ${fields('float red, float green, float blue, google.protobuf.FloatValue alpha')} }`,
  date: `message Date { ${fields('int32 year, int32 month, int32 day')} }`,
  datetime: `import "google/protobuf/duration.proto";
    message DateTime {
      ${fields('int32 year, int32 month, int32 day, int32 hours, int32 minutes, int32 seconds, int32 nanos')}
      oneof time_offset { google.protobuf.Duration utc_offset = 8; TimeZone time_zone = 9; }
    }
    message TimeZone { ${fields('string id, string version')} }`,
  dayofweek: `enum DayOfWeek { ${numbered('DAY_OF_WEEK_UNSPECIFIED MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY')} }`,
  decimal: `message Decimal { ${fields('string value')} }`,
  expr: `message Expr { ${fields('string expression, string title, string description, string location')} }`,
  fraction: `message Fraction { ${fields('int64 numerator, int64 denominator')} }`,
  interval: `import "google/protobuf/timestamp.proto";
    message Interval { ${fields('google.protobuf.Timestamp start_time, google.protobuf.Timestamp end_time')} }`,
  latlng: `message LatLng { ${fields('double latitude, double longitude')} }`,
  localized_text: `message LocalizedText { ${fields('string text, string language_code')} }`,
  money: `message Money { ${fields('string currency_code, int64 units, int32 nanos')} }`,
  month: `enum Month { ${numbered('MONTH_UNSPECIFIED JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER')} }`,
  phone_number: `message PhoneNumber {
      message ShortCode { ${fields('string region_code, string number')} }
      oneof kind { ${fields('string e164_number, ShortCode short_code')} }
      string extension = 3;
    }`,
  postal_address: `message PostalAddress { ${fields(
    'int32 revision, string region_code, string language_code, string postal_code, string sorting_code, ' +
      'string administrative_area, string locality, string sublocality, repeated string address_lines, ' +
      'repeated string recipients, string organization',
  )} }`,
  quaternion: `message Quaternion { ${fields('double x, double y, double z, double w')} }`,
  timeofday: `message TimeOfDay { ${fields('int32 hours, int32 minutes, int32 seconds, int32 nanos')} }`,
};

const SOURCES = new Map([
  ...Object.entries(GOOGLE_TYPES).map(
    ([name, text]) => [`google/type/${name}.proto`, `package google.type; ${text}`] as const,
  ),
  [
    'google/protobuf/source_context.proto',
    `package google.protobuf; message SourceContext { ${fields('string file_name')} }`,
  ],
  [
    'confluent/type/decimal.proto',
    `package confluent.type; message Decimal { ${fields('bytes value, uint32 precision, int32 scale')} }`,
  ],
  [
    'confluent/type/variant.proto',
    `package confluent.type; message Variant { ${fields('bytes metadata, bytes value')} }`,
  ],
  [
    'confluent/meta.proto',
    `package confluent; message Meta { ${fields('string doc, map<string, string> params, repeated string tags')} }`,
  ],
]);

const COMPILED = new Map<string, unknown>([
  ['google/protobuf/api.proto', api],
  ['google/protobuf/descriptor.proto', descriptor],
  ['google/protobuf/type.proto', type],
]);

/** Adds a built-in file, and gives the files that it imports in turn; or undefined if there is no such file. */
export function addBuiltIn(root: protobuf.Root, name: string): string[] | undefined {
  const source = SOURCES.get(name);
  const compiled = (protobuf.common.get(name) ?? COMPILED.get(name)) as protobuf.INamespace | undefined;
  const file = compiled ? new protobuf.Root().addJSON(compiled.nested!) : new protobuf.Root();
  if (!compiled && !source) return undefined;
  const imports =
    source &&
    protobuf.parse(`syntax = "proto3"; ${source}`, file as protobuf.Root, { keepCase: true }).imports;
  moveMissing(file, root);
  return imports || [];
}

/** Some of the library's files repeat the types that they import. */
function moveMissing(from: protobuf.Namespace, to: protobuf.Namespace): void {
  for (const item of [...from.nestedArray]) {
    const isPackage = Object.getPrototypeOf(item) === protobuf.Namespace.prototype;
    if (isPackage) moveMissing(item as protobuf.Namespace, to.define(item.name));
    else if (!to.get(item.name)) to.add(item);
  }
}
