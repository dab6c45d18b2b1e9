import { fromBinary, toBinary } from '@bufbuild/protobuf';
import {
  type DescriptorProto,
  type FieldDescriptorProto,
  FieldDescriptorProto_Label as Label,
  FieldDescriptorProto_Type as Type,
  type FileDescriptorProto,
  FileDescriptorProtoSchema,
} from '@bufbuild/protobuf/wkt';
import { isCompiled, readRegisteredProto } from '@/lib/wire/schemas/protobuf';
import type { SchemaFormat } from './format';
import { describeFile } from './protobuf-descriptor';
import { oneofOf, printFile, typeNameOf } from './protobuf-text';

/** Types that are written alike. */
const FAMILIES = [
  [Type.INT32, Type.INT64, Type.UINT32, Type.UINT64, Type.BOOL, Type.ENUM],
  [Type.SINT32, Type.SINT64],
  [Type.FIXED32, Type.SFIXED32],
  [Type.FIXED64, Type.SFIXED64],
  [Type.STRING, Type.BYTES],
];
const TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\/\/.*|\/\*[^]*?(?:\*\/|$)|[\w.]+|\S/g;

/** Java's clients send a file's text, and the others its descriptor. Each is served to whoever asks for it. */
export const protobuf: SchemaFormat<FileDescriptorProto> = {
  parse(schema, references) {
    const compiled =
      isCompiled(schema) && fromBinary(FileDescriptorProtoSchema, Buffer.from(schema, 'base64'));
    const text = compiled ? printFile(compiled) : schema;
    const described = describeFile(text, readRegisteredProto(text, references));
    const serialized = compiled
      ? schema
      : Buffer.from(toBinary(FileDescriptorProtoSchema, described)).toString('base64');
    const identity = compiled
      ? schema
      : (text.match(TOKEN) ?? []).filter((token) => !/^\/[/*]/.test(token)).join(' ');
    return { text, identity, normalIdentity: printFile(described), serialized, model: described };
  },

  misfits(reader, writer) {
    if (reader.package !== writer.package)
      return [`The package is "${writer.package}" for the writer, and "${reader.package}" for the reader.`];
    return messageMisfits(reader.messageType, writer.messageType, '');
  },
};

function messageMisfits(readers: DescriptorProto[], writers: DescriptorProto[], scope: string): string[] {
  const byName = new Map(readers.map((message) => [message.name, message]));
  return writers.flatMap((writer) => {
    const reader = byName.get(writer.name);
    const name = scope + writer.name;
    if (!reader) return writer.options?.mapEntry ? [] : `The reader lacks the message ${name}.`;
    return [
      ...fieldMisfits(reader, writer, name),
      ...messageMisfits(reader.nestedType, writer.nestedType, `${name}.`),
    ];
  });
}

function fieldMisfits(reader: DescriptorProto, writer: DescriptorProto, message: string): string[] {
  const [read, written] = [reader, writer].map(
    ({ field }) => new Map(field.map((each) => [each.number, each])),
  );
  const ofFields = [...new Set([...read!.keys(), ...written!.keys()])].flatMap((number) => {
    const [to, from] = [read!.get(number), written!.get(number)];
    const { name, label } = (to ?? from)!;
    const place = `Field ${number} of ${message}, "${name}",`;
    if (!to || !from) {
      if (label === Label.REQUIRED) return `${place} is required, and only one side has it.`;
      const oneof = from && oneofOf(writer, from);
      return oneof && reader.oneofDecl.some(({ name }) => name === oneof)
        ? `${place} has left the oneof ${oneof}.`
        : [];
    }
    const [readType, writtenType] = [describe(reader, to), describe(writer, from)];
    if (readType !== writtenType && !isAlike(to, from))
      return `${place} is written as ${writtenType}, and read as ${readType}.`;
    const isDelimited = [Type.STRING, Type.BYTES, Type.MESSAGE].includes(to.type);
    const changesCount = (to.label === Label.REPEATED) !== (from.label === Label.REPEATED);
    return changesCount && !isDelimited ? `${place} is repeated on only one side.` : [];
  });
  // The reader would keep only one of the fields that the writer may set together.
  const crowded = reader.oneofDecl.filter(({ name }) => {
    const sources = reader.field.flatMap((field) =>
      oneofOf(reader, field) === name ? (written!.get(field.number) ?? []) : [],
    );
    return new Set(sources.map((field) => oneofOf(writer, field) ?? field.number)).size > 1;
  });
  return [
    ...ofFields,
    ...crowded.map(({ name }) => `The oneof ${name} of ${message} joins fields that are written apart.`),
  ];
}

/** A map goes by what it holds, since its entry's name follows from the field's. */
function describe(message: DescriptorProto, field: FieldDescriptorProto): string {
  const entry = message.nestedType.find(
    ({ name, options }) => options?.mapEntry && field.typeName.endsWith(`.${name}`),
  );
  return entry ? `map<${entry.field.map(typeNameOf).join(', ')}>` : typeNameOf(field);
}

function isAlike(a: FieldDescriptorProto, b: FieldDescriptorProto): boolean {
  return FAMILIES.some((family) => family.includes(a.type) && family.includes(b.type));
}
