/** Compiles a `.proto` file, for clients that ask for a schema's descriptor. Services and custom options are left out. */
import { create } from '@bufbuild/protobuf';
import {
  type DescriptorProto,
  DescriptorProtoSchema,
  Edition,
  type EnumDescriptorProto,
  EnumDescriptorProtoSchema,
  type FieldDescriptorProto,
  FieldDescriptorProto_Label as Label,
  FieldDescriptorProto_Type as Type,
  FieldDescriptorProtoSchema,
  type FileDescriptorProto,
  FileDescriptorProtoSchema,
} from '@bufbuild/protobuf/wkt';
import protobuf from 'protobufjs';
import type { AddedFile } from '@/lib/wire/schemas/protobuf';

export function describeFile(text: string, file: AddedFile): FileDescriptorProto {
  const [, keyword, version] = /^\s*(syntax|edition)\s*=\s*["'](\w+)/m.exec(text) ?? [];
  return create(FileDescriptorProtoSchema, {
    name: 'default',
    package: file.package,
    dependency: file.imports,
    messageType: file.types.map(({ type }) => describeMessage(type!)),
    enumType: file.enums!.map(describeEnum),
    ...(keyword === 'edition'
      ? { syntax: 'editions', edition: Edition.EDITION_2023 }
      : { syntax: version ?? 'proto2' }),
  });
}

function describeMessage(type: protobuf.Type): DescriptorProto {
  // Those that stand for `optional` fields must come last.
  const isImplicit = ({ fieldsArray }: protobuf.OneOf): number =>
    Number(Boolean(fieldsArray[0]?.options?.proto3_optional));
  const oneofs = type.oneofsArray.toSorted((a, b) => isImplicit(a) - isImplicit(b));
  const fields = type.fieldsArray.filter(({ declaringField }) => !declaringField);
  const maps = fields.filter((field) => field.map) as unknown as protobuf.MapField[];
  return create(DescriptorProtoSchema, {
    name: type.name,
    field: fields.map((field) => describeField(field, oneofs)),
    oneofDecl: oneofs.map(({ name }) => ({ name })),
    nestedType: [
      ...type.nestedArray.filter((item) => item instanceof protobuf.Type).map(describeMessage),
      ...maps.map(describeEntry),
    ],
    enumType: type.nestedArray.filter((item) => item instanceof protobuf.Enum).map(describeEnum),
  });
}

function describeField(field: protobuf.Field, oneofs: protobuf.OneOf[]): FieldDescriptorProto {
  const { name, id, map, repeated, required, partOf, parent } = field;
  const options = (field.options ?? {}) as {
    packed?: boolean;
    json_name?: string;
    proto3_optional?: boolean;
    default?: string | number | boolean;
  };
  return create(FieldDescriptorProtoSchema, {
    name,
    number: id,
    label: map || repeated ? Label.REPEATED : required ? Label.REQUIRED : Label.OPTIONAL,
    ...(map ? { type: Type.MESSAGE, typeName: `${parent!.fullName}.${entryName(name)}` } : typeOf(field)),
    jsonName: options.json_name ?? camelCase(name),
    oneofIndex: partOf ? oneofs.indexOf(partOf) : undefined,
    proto3Optional: options.proto3_optional,
    defaultValue: options.default?.toString(),
    options: options.packed === undefined ? undefined : { packed: options.packed },
  });
}

function describeEntry(field: protobuf.MapField): DescriptorProto {
  return create(DescriptorProtoSchema, {
    name: entryName(field.name),
    options: { mapEntry: true },
    field: [
      { name: 'key', jsonName: 'key', number: 1, label: Label.OPTIONAL, type: scalar(field.keyType) },
      { name: 'value', jsonName: 'value', number: 2, label: Label.OPTIONAL, ...typeOf(field) },
    ],
  });
}

function describeEnum({ name, values, options }: protobuf.Enum): EnumDescriptorProto {
  return create(EnumDescriptorProtoSchema, {
    name,
    value: Object.entries(values).map(([name, number]) => ({ name, number })),
    options: options?.allow_alias ? { allowAlias: true } : undefined,
  });
}

function typeOf({ type, resolvedType }: protobuf.FieldBase): { type: Type; typeName?: string } {
  if (!resolvedType) return { type: scalar(type) };
  const kind =
    resolvedType instanceof protobuf.Enum
      ? Type.ENUM
      : (resolvedType as { group?: boolean }).group
        ? Type.GROUP
        : Type.MESSAGE;
  return { type: kind, typeName: resolvedType.fullName };
}

const scalar = (name: string): Type => Type[name.toUpperCase() as keyof typeof Type];
const camelCase = (name: string): string =>
  name.replace(/_+(.?)/g, (_, letter: string) => letter.toUpperCase());
const entryName = (field: string): string => `${camelCase(`_${field}`)}Entry`;
