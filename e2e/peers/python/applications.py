"""Runs one small application with transactions and schemas, and prints what came of it."""
import asyncio, json, sys

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.error import SchemaRegistryError
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

name, servers, url = sys.argv[1:]


def registry():
    """A client with nothing in its cache."""
    return SchemaRegistryClient({"url": url})


def value_of(topic):
    return SerializationContext(topic, MessageField.VALUE)


def order(*more):
    return json.dumps({"type": "record", "name": "Order", "fields": [{"name": "id", "type": "int"}, *more]})


def confluent():
    """Copies orders from one topic to another, in a group of the consumer protocol, and aborts every other try."""
    write, read = AvroSerializer(registry(), order()), AvroDeserializer(registry())
    common = {"bootstrap.servers": servers}
    reading = {**common, "group.protocol": "consumer", "auto.offset.reset": "earliest", "enable.auto.commit": False}
    zombie, producer = (Producer({**common, "transactional.id": "copier"}) for _ in range(2))
    zombie.init_transactions(30)
    zombie.begin_transaction()
    zombie.produce("py-out", write({"id": -1}, value_of("py-out")))
    zombie.flush(30)
    producer.init_transactions(30)
    try:
        zombie.commit_transaction(30)
    except KafkaException as error:
        fenced = error.args[0].name()

    producer.begin_transaction()
    for number in range(6):
        producer.produce("py-in", write({"id": number}, value_of("py-in")), partition=number % 2)
    producer.commit_transaction(30)

    copier = Consumer({**reading, "group.id": "copier"})
    copier.subscribe(["^py-i.*"])
    for message in copier.consume(6, 60):
        for end in (producer.abort_transaction, producer.commit_transaction):
            producer.begin_transaction()
            producer.produce("py-out", message.value())
            position = [TopicPartition("py-in", message.partition(), message.offset() + 1)]
            producer.send_offsets_to_transaction(position, copier.consumer_group_metadata(), 30)
            producer.flush(30)
            end(30)
    committed = [each.offset for each in copier.committed([TopicPartition("py-in", index) for index in (0, 1)], 30)]

    checker = Consumer({**reading, "group.id": "checker", "group.instance.id": "one"})
    checker.subscribe(["py-out"])
    copies = checker.consume(6, 60) + checker.consume(1, 0.5)
    checker.commit(asynchronous=False)
    for consumer in (copier, checker):
        consumer.close()
    return {"ids": sorted(read(each.value(), value_of("py-out"))["id"] for each in copies), "committed": committed, "fenced": fenced}


async def with_aiokafka():
    from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition as Place

    write, read = AvroSerializer(registry(), order()), AvroDeserializer(registry())
    async with AIOKafkaProducer(bootstrap_servers=servers, transactional_id="aio") as producer:
        for number in range(6):
            await producer.begin_transaction()
            await producer.send_and_wait("aio", write({"id": number}, value_of("aio")))
            await producer.send_offsets_to_transaction({Place("aio", 0): number}, "aio-copier")
            await (producer.abort_transaction() if number % 2 else producer.commit_transaction())
    options = {"bootstrap_servers": servers, "auto_offset_reset": "earliest", "isolation_level": "read_committed"}
    async with AIOKafkaConsumer("aio", group_id="aio-checker", **options) as consumer:
        ids = [read((await consumer.getone()).value, value_of("aio"))["id"] for _ in range(3)]
        rest = await consumer.getmany(timeout_ms=300)
    async with AIOKafkaConsumer(group_id="aio-copier", **options) as copier:
        return {"ids": ids, "rest": len(rest), "committed": await copier.committed(Place("aio", 0))}


def schemas():
    from google.longrunning.operations_pb2 import Operation
    from google.rpc.status_pb2 import Status

    client, seen = registry(), {}
    client.register_schema("line", Schema(order().replace("Order", "Line"), "AVRO"))
    nested = Schema(order({"name": "line", "type": "Line"}), "AVRO", [SchemaReference("Line", "line", 1)])
    data = AvroSerializer(client, nested)({"id": 1, "line": {"id": 2}}, value_of("nested"))
    seen["avro"] = AvroDeserializer(registry())(data, value_of("nested"))

    text = json.dumps({"title": "Price", "type": "object", "properties": {"total": {"type": "number"}}})
    data = JSONSerializer(text, client)({"total": 1.5}, value_of("prices"))
    seen["json"] = JSONDeserializer(None, schema_registry_client=registry())(data, value_of("prices"))

    # The first is registered as text, as a build step would. The second registers itself, with what it imports.
    text = '''syntax = "proto3"; package google.rpc; import "google/protobuf/any.proto";
        message Status { int32 code = 1; string message = 2; repeated google.protobuf.Any details = 3; }'''
    client.register_schema("status-value", Schema(text, "PROTOBUF"))
    data = ProtobufSerializer(Status, registry(), {"auto.register.schemas": False})(Status(code=3), value_of("status"))
    seen["status"] = ProtobufDeserializer(Status, {}, registry())(data, value_of("status")).code
    data = ProtobufSerializer(Operation, registry())(Operation(name="o"), value_of("operations"))
    seen["operation"] = ProtobufDeserializer(Operation, {}, registry())(data, value_of("operations")).name

    stricter = Schema(order({"name": "more", "type": "int"}), "AVRO")
    seen["fits"] = client.test_compatibility("nested-value", stricter)
    try:
        client.register_schema("nested-value", stricter)
    except SchemaRegistryError as error:
        seen["refusal"] = error.http_status_code
    client.set_compatibility("nested-value", "NONE")
    client.register_schema("nested-value", stricter)
    seen["level"] = client.get_compatibility("nested-value")
    client.delete_subject("nested-value")
    seen["deleted"] = client.delete_subject("nested-value", permanent=True)
    return seen


print(json.dumps({"confluent": confluent, "schemas": schemas, "aiokafka": lambda: asyncio.run(with_aiokafka())}[name]()))
