import protobuf from 'protobufjs';
import type { Codec, Coding, Contents, Reference } from '../codec';
import { type OrderedJson, parseOrderedJson, toJsonText } from '@/lib/wire/schemas/json';
import { nameOf } from './fields';
import { ProtobufReader } from './read';
import { readProtoFiles, readRegisteredProto, type TypeTree } from '@/lib/wire/schemas/protobuf';
import { writeProtobuf } from './write';

function decode(type: protobuf.Type, bytes: Buffer): Contents {
  const reader = new ProtobufReader(false);
  return {
    data: reader.read(type, bytes),
    toJson: () => toJsonText(new ProtobufReader(true).read(type, bytes)),
    problem: reader.skippedFields
      ? `It holds fields that ${nameOf(type)} lacks, which are not shown. The type may be wrong, or out of date.`
      : undefined,
  };
}

function fits(type: protobuf.Type, json: OrderedJson): boolean {
  try {
    writeProtobuf(type, json, '');
    return true;
  } catch {
    return false;
  }
}

export function protoFileCodecs(files: string[]): Codec[] {
  return readProtoFiles(files).map((type) => ({
    id: `protobuf:${nameOf(type)}`,
    format: 'protobuf',
    schema: nameOf(type),
    decode: (bytes) => decode(type, bytes),
    encode: (text, root) => writeProtobuf(type, parseOrderedJson(text), root),
  }));
}

interface PlacedType {
  type: protobuf.Type;
  path: number[];
}

function placesIn(tree: TypeTree, above: number[] = []): PlacedType[] {
  return tree.flatMap(({ type, nested }, index) =>
    type ? [{ type, path: [...above, index] }, ...placesIn(nested, [...above, index])] : [],
  );
}

/** The first type, as is the custom; or, where the data does not fit that, the only other that it fits. */
function typeFor(data: OrderedJson, places: PlacedType[]): PlacedType | undefined {
  const outermost = places.filter(({ path }) => path.length === 1);
  const fitting = outermost.filter(({ type }) => fits(type, data));
  if (fitting.length === 0 || fitting[0] === outermost[0]) return outermost[0];
  if (fitting.length === 1) return fitting[0];
  const names = fitting.map(({ type }) => nameOf(type));
  throw new Error(`it could be ${names.join(' or ')}, so end the encoder with #${names[0]}, say`);
}

/**
 * The types that a path may mean. Java's serializer can leave a map's entries out of the count, and that
 * reading comes first. The others count them, at places that a registry's text does not keep.
 */
function typesAt(tree: TypeTree, [index = 0, ...rest]: number[], unplacedMaps = 0): protobuf.Type[] {
  return tree
    .filter((_, place) => place <= index && place >= index - unplacedMaps)
    .reverse()
    .flatMap((node) => (rest.length > 0 ? typesAt(node.nested, rest, node.unplacedMaps) : (node.type ?? [])));
}

function holdsAll(type: protobuf.Type, bytes: Buffer): boolean {
  try {
    return decode(type, bytes).problem === undefined;
  } catch {
    return false;
  }
}

function decodeAsOneOf(types: protobuf.Type[], bytes: Buffer): Contents {
  const [type = types[0]!, ...rivals] =
    types.length > 1 ? types.filter((each) => holdsAll(each, bytes)) : types;
  const contents = decode(type, bytes);
  contents.type = nameOf(type);
  if (rivals.length === 0) return contents;
  const others = rivals.map(nameOf).join(' or ');
  return {
    ...contents,
    problem: `It may be ${others} instead, since clients number the types beside a map differently.`,
  };
}

/** In a registry's Protobuf, the schema's id is followed by a path of indexes to the type within it. */
export function registryProtobufCoding(schema: string, references: Reference[]): Coding {
  const tree = readRegisteredProto(schema, references).types;
  const places = placesIn(tree);
  const firstTypes = typesAt(tree, []);
  return {
    format: 'protobuf',
    decode(bytes, inHeader) {
      const reader = protobuf.Reader.create(inHeader ?? bytes);
      const path: number[] = [];
      for (let remaining = inHeader?.length === 0 ? 0 : reader.sint32(); remaining > 0; remaining--)
        path.push(reader.sint32());
      const types = path.length === 0 ? firstTypes : typesAt(tree, path);
      if (types.length === 0)
        throw new Error(`the schema has no message type at index ${path.slice(0, 10).join('.')}`);
      return decodeAsOneOf(types, inHeader ? bytes : bytes.subarray(reader.pos));
    },
    encode(text, root, name) {
      const data = parseOrderedJson(text);
      const place = name ? places.find(({ type }) => nameOf(type) === name) : typeFor(data, places);
      if (!place) throw new Error('the schema has no such message type');
      // The first type's path is left empty.
      const path = place.path.join() === '0' ? [] : place.path;
      const writer = protobuf.Writer.create().sint32(path.length);
      for (const index of path) writer.sint32(index);
      return Buffer.concat([writer.finish(), writeProtobuf(place.type, data, root)]);
    },
  };
}
