/** Writes a descriptor as a `.proto` file, for people and for Java's clients. Services and options are left out. */
import { isFieldSet } from '@bufbuild/protobuf';
import {
  type DescriptorProto,
  type EnumDescriptorProto,
  type FieldDescriptorProto,
  FieldDescriptorProto_Label as Label,
  FieldDescriptorProto_Type as Type,
  FieldDescriptorProtoSchema,
  FieldOptionsSchema,
  type FileDescriptorProto,
} from '@bufbuild/protobuf/wkt';

export function printFile(file: FileDescriptorProto): string {
  const syntax = file.syntax || 'proto2';
  const heading = [
    syntax === 'editions' ? 'edition = "2023";' : `syntax = "${syntax}";`,
    ...(file.package ? [`package ${file.package};`] : []),
    ...file.dependency.map((name) => `import ${JSON.stringify(name)};`),
  ];
  const definitions = [
    ...file.messageType.map((type) => printMessage(type, syntax)),
    ...file.enumType.map(printEnum),
  ];
  return `${[heading, ...definitions].map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

/** Undefined outside a oneof, and in the one that stands for `optional`. */
export function oneofOf(message: DescriptorProto, field: FieldDescriptorProto): string | undefined {
  const isInOneof = isFieldSet(field, FieldDescriptorProtoSchema.field.oneofIndex) && !field.proto3Optional;
  return isInOneof ? message.oneofDecl[field.oneofIndex]?.name : undefined;
}

export function typeNameOf({ type, typeName }: FieldDescriptorProto): string {
  return typeName || Type[type].toLowerCase();
}

function block(title: string, lines: string[]): string[] {
  return [`${title} {`, ...lines.map((line) => `  ${line}`), '}'];
}

function printMessage(message: DescriptorProto, syntax: string): string[] {
  return block(`message ${message.name}`, printMembers(message, syntax));
}

function printMembers(message: DescriptorProto, syntax: string): string[] {
  const nestedFor = ({ typeName }: FieldDescriptorProto): DescriptorProto | undefined =>
    message.nestedType.find(({ name }) => typeName.endsWith(`.${message.name}.${name}`));
  const groups = message.field.filter(({ type }) => type === Type.GROUP).map(nestedFor);
  const printField = (field: FieldDescriptorProto): string[] => {
    const nested = nestedFor(field);
    const label = oneofOf(message, field) ? '' : labelOf(field, syntax);
    if (nested && groups.includes(nested))
      return block(`${label}group ${nested.name} = ${field.number}`, printMembers(nested, syntax));
    const type = nested?.options?.mapEntry
      ? `map<${nested.field.map(typeNameOf).join(', ')}>`
      : label + typeNameOf(field);
    return [`${type} ${field.name} = ${field.number}${printOptions(field)};`];
  };
  const fieldsIn = (oneof?: string): string[] =>
    message.field.filter((field) => oneofOf(message, field) === oneof).flatMap(printField);
  return [
    ...fieldsIn(undefined),
    ...message.oneofDecl.flatMap(({ name }) =>
      fieldsIn(name).length > 0 ? block(`oneof ${name}`, fieldsIn(name)) : [],
    ),
    ...message.nestedType
      .filter((nested) => !nested.options?.mapEntry && !groups.includes(nested))
      .flatMap((nested) => printMessage(nested, syntax)),
    ...message.enumType.flatMap(printEnum),
  ];
}

function labelOf({ label, proto3Optional }: FieldDescriptorProto, syntax: string): string {
  if (label === Label.REPEATED) return 'repeated ';
  if (label === Label.REQUIRED) return 'required ';
  return syntax === 'proto2' || proto3Optional ? 'optional ' : '';
}

/** Those that change how a message is written or read. */
function printOptions({ type, defaultValue, options }: FieldDescriptorProto): string {
  const isText = type === Type.STRING || type === Type.BYTES;
  const given = [
    ...(defaultValue ? [`default = ${isText ? JSON.stringify(defaultValue) : defaultValue}`] : []),
    ...(options && isFieldSet(options, FieldOptionsSchema.field.packed)
      ? [`packed = ${options.packed}`]
      : []),
  ];
  return given.length > 0 ? ` [${given.join(', ')}]` : '';
}

function printEnum({ name, value, options }: EnumDescriptorProto): string[] {
  return block(`enum ${name}`, [
    ...(options?.allowAlias ? ['option allow_alias = true;'] : []),
    ...value.map((each) => `${each.name} = ${each.number};`),
  ]);
}
