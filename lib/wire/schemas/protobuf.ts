/** Turns Protobuf schemas into types: from files, and in both forms in which a registry gives them. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import protobuf from 'protobufjs';
import descriptor from 'protobufjs/ext/descriptor.js';
import { messageOf } from '@/lib/support/words';
import type { Reference } from './reference';
import { addBuiltIn } from './protobuf-built-in';

/** By a type's place among the messages of its file, and then of those that it is nested in. */
export type TypeTree = {
  type: protobuf.Type | undefined;
  nested: TypeTree;
  /** How many `map` fields have no place in `nested`, though the compiler gives the entries of each one. */
  unplacedMaps: number;
}[];

function parse(root: protobuf.Root, text: string): protobuf.IParserResult {
  return protobuf.parse(text, root, { keepCase: true });
}

function descendants(namespace: protobuf.NamespaceBase): protobuf.ReflectionObject[] {
  return namespace.nestedArray.flatMap((item) => [
    item,
    ...('nestedArray' in item ? descendants(item as protobuf.Namespace) : []),
  ]);
}

/** An import that is absent does no harm while it only declares options, as many do. */
function link(root: protobuf.Root, absent: Set<string>): void {
  const wanted = new Set(absent);
  for (const name of wanted) {
    const imports = addBuiltIn(root, name);
    if (imports) absent.delete(name);
    for (const further of imports ?? []) wanted.add(further);
  }
  for (const item of descendants(root)) {
    const isOption = item instanceof protobuf.Field && item.extend?.includes('google.protobuf.');
    if (isOption || item instanceof protobuf.Service) item.parent?.remove(item);
  }
  try {
    root.resolveAll();
  } catch (error) {
    const hint = absent.size > 0 ? `. These imports were not found: ${[...absent].join(', ')}` : '';
    throw new Error(messageOf(error) + hint, { cause: error });
  }
}

/** Imports start at the root of a source tree, which is some directory above the file. */
function findImport(name: string, directory: string): string | undefined {
  if (existsSync(join(directory, name))) return join(directory, name);
  return dirname(directory) === directory ? undefined : findImport(name, dirname(directory));
}

/** Every message type in these files and their imports. */
export function readProtoFiles(files: string[]): protobuf.Type[] {
  const root = new protobuf.Root();
  const absent = new Set<string>();
  const paths = new Set(files);
  for (const path of paths) {
    let imports: string[] | undefined;
    try {
      // To the parser, a comment does not end at a carriage return.
      const text = new TextDecoder().decode(readFileSync(path)).replace(/\r\n?/g, '\n');
      if (text.trim() === '') throw new Error('It is empty.');
      imports = parse(root, text).imports;
    } catch (error) {
      throw new Error(`${path}: ${messageOf(error)}`, { cause: error });
    }
    for (const name of imports ?? []) {
      const listed = files.find((file) => file.endsWith(`/${name}`));
      const found = protobuf.common.get(name) ? undefined : (findImport(name, dirname(path)) ?? listed);
      if (found) paths.add(found);
      else absent.add(name);
    }
  }
  link(root, absent);
  return descendants(root).filter((item) => item instanceof protobuf.Type);
}

export interface AddedFile {
  types: TypeTree;
  /** These two are given for a file that came as text. */
  package?: string;
  enums?: protobuf.Enum[];
  imports: string[];
}

function addText(root: protobuf.Root, text: string): AddedFile {
  const earlier = new Set(descendants(root));
  const treeOf = (namespace: protobuf.NamespaceBase): TypeTree =>
    namespace.nestedArray
      .filter((item) => item instanceof protobuf.Type)
      .filter((type) => !earlier.has(type))
      .map((type) => ({
        type,
        nested: treeOf(type),
        unplacedMaps: type.fieldsArray.filter(({ map }) => map).length,
      }));
  const { package: name, imports = [] } = parse(root, text);
  const namespace = name ? root.define(name) : root;
  const enums = namespace.nestedArray
    .filter((item) => item instanceof protobuf.Enum)
    .filter((item) => !earlier.has(item));
  return { types: treeOf(namespace), package: name, enums, imports };
}

/** Some clients register a compiled file in base64, and some registries hand that back as it came. */
function addCompiled(root: protobuf.Root, base64: string): AddedFile {
  const file = descriptor.FileDescriptorProto.decode(
    Buffer.from(base64, 'base64'),
  ) as descriptor.IFileDescriptorProto;
  const context = { edition: file.syntax === 'editions' ? '2023' : file.syntax, keepCase: true };
  const namespace = file.package ? root.define(file.package) : root;
  for (const type of file.messageType ?? []) namespace.add(protobuf.Type.fromDescriptor(type, context));
  for (const type of file.enumType ?? []) namespace.add(protobuf.Enum.fromDescriptor(type, context));
  // The entries of a map take a place here, though they are no type of the library's.
  const treeOf = (
    parent: protobuf.NamespaceBase | undefined,
    all: descriptor.IDescriptorProto[] = [],
  ): TypeTree =>
    all.map(({ name, nestedType }) => {
      const type = (parent?.get(name!) ?? undefined) as protobuf.Type | undefined;
      return { type, nested: treeOf(type, nestedType), unplacedMaps: 0 };
    });
  return { types: treeOf(namespace, file.messageType), imports: file.dependency as string[] };
}

export function isCompiled(schema: string): boolean {
  return /^[A-Za-z\d+/]+=*$/.test(schema);
}

export function readRegisteredProto(schema: string, references: Reference[]): AddedFile {
  const root = new protobuf.Root();
  const add = (source: string): AddedFile =>
    isCompiled(source) ? addCompiled(root, source) : addText(root, source);
  const files = [schema, ...references.map((reference) => reference.schema)].map(add);
  const absent = new Set(files.flatMap(({ imports }) => imports));
  for (const { name } of references) absent.delete(name);
  link(root, absent);
  return files[0]!;
}
