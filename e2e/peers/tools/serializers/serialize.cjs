/** Prints what Confluent's JavaScript serializers write, one JSON line for each value. */
const { create, createFileRegistry } = require('@bufbuild/protobuf');
const { FileDescriptorProtoSchema } = require('@bufbuild/protobuf/wkt');
const confluent = require('@confluentinc/schemaregistry');

const client = new confluent.SchemaRegistryClient({ baseURLs: [process.argv[2]] });
const emit = async (serializer, topic, value) =>
  console.log(JSON.stringify({ topic, hex: (await serializer.serialize(topic, value)).toString('hex') }));

async function withSchema(Serializer, topic, schemaType, schema, values) {
  await client.register(`${topic}-value`, { schemaType, schema: JSON.stringify(schema) }, false);
  const serializer = new Serializer(client, confluent.SerdeType.VALUE, { useLatestVersion: true });
  for (const value of values) await emit(serializer, topic, value);
}

async function protobuf(syntax) {
  const field = (name, number, type, label = 1) => ({ name, number, type, label, jsonName: name });
  const file = create(FileDescriptorProtoSchema, {
    name: `${syntax}.proto`,
    syntax,
    messageType: [
      { name: 'First', field: [field('id', 1, 5)] },
      {
        name: 'Order',
        field: [field('id', 1, 3), field('paid', 2, 8), field('total', 3, 1), field('lines', 4, 17, 3)],
      },
    ],
  });
  const Order = createFileRegistry(file, () => undefined).getMessage('Order');
  const serializer = new confluent.ProtobufSerializer(client, confluent.SerdeType.VALUE, {
    autoRegisterSchemas: true,
  });
  serializer.registry.add(Order);
  for (const value of [{ id: 1n }, { id: 2n ** 63n - 1n, paid: false, total: NaN, lines: [-1, 0, 1] }, {}])
    await emit(serializer, `js-${syntax}`, create(Order, value));
}

async function main() {
  const fields = [
    { name: 'amount', type: ['null', 'int', 'long'] },
    { name: 'ratio', type: 'double' },
    { name: 'tags', type: { type: 'map', values: { type: 'array', items: 'string' } } },
  ];
  await withSchema(confluent.AvroSerializer, 'js-avro', 'AVRO', { type: 'record', name: 'Order', fields }, [
    { amount: { long: 7 }, ratio: NaN, tags: { b: ['é'], a: [] } },
    { amount: { int: 7 }, ratio: 1e17, tags: {} },
    { amount: null, ratio: -0, tags: {} },
  ]);
  await withSchema(confluent.AvroSerializer, 'js-bytes', 'AVRO', 'bytes', [Buffer.from([6, 255, 0])]);
  await withSchema(confluent.JsonSerializer, 'js-json', 'JSON', { type: 'object' }, [
    { city: 'Malmö', n: 1.5 },
  ]);
  await protobuf('proto2');
  await protobuf('proto3');
}

void main();
