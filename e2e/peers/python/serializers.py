"""Prints what Confluent's serializers make of seeded random values, one JSON line for each."""
import importlib, json, random, sys
from decimal import Decimal

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory, timestamp_pb2
from google.protobuf.descriptor import FieldDescriptor as Field

registry = SchemaRegistryClient({"url": sys.argv[1]})
random.seed(17)
pick = random.choice
ROUNDS = 60
INTEGERS = [0, 1, -1, 7, 2**31 - 1, -(2**31), 2**53 + 1, 10**17, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -0.0, 7.0, 0.1, 1e17, -2.5e-30, float("nan"), float("inf")]
TEXTS = ["", "a", "2", "1", "Malmö", "NaN", "__proto__", "int", "\U0001f600\r\n"]


def emit(serializer, topic, value, **more):
    data = serializer(value, SerializationContext(topic, MessageField.VALUE))
    print(json.dumps({"topic": topic, "hex": data.hex(), **more}))


def avro():
    point = {"type": "record", "name": "Point", "fields": [{"name": "x", "type": "float"}]}
    fields = {
        "lax": (["null", "string"], lambda: pick([None, *TEXTS])),
        "ratio": ("double", lambda: pick(FLOATS)),
        "count": (["null", "int", "long"], lambda: pick([None, *INTEGERS])),
        "wide": (["long", "int", "double", "string"], lambda: pick(INTEGERS + FLOATS + TEXTS)),
        "blob": (["string", "bytes"], lambda: pick(["ab", b"ab", b"\xff\x00"])),
        "counts": ({"type": "map", "values": "long"}, lambda: {text: pick(INTEGERS) for text in random.sample(TEXTS, 4)}),
        "shape": ([point, {"type": "map", "values": "int"}], lambda: pick([{"x": 0.1}, {"y": 1}, {}])),
        "price": ({"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 2}, lambda: Decimal(pick(INTEGERS)) / 100),
    }
    defaults = {"lax": {"default": ""}, "ratio": {"default": "NaN"}}
    listed = [{"name": name, "type": kind, **defaults.get(name, {})} for name, (kind, _) in fields.items()]
    serializer = AvroSerializer(registry, json.dumps({"type": "record", "name": "shop.Order", "fields": listed}))
    for _ in range(ROUNDS):
        emit(serializer, "py-avro", {name: make() for name, (_, make) in fields.items()})
    emit(AvroSerializer(registry, '"bytes"'), "py-bytes", b"\x06abc\xff")


def protobuf_class(syntax):
    """A message with every scalar, a map, a oneof, and a field of each type that registries have built in."""
    file = descriptor_pb2.FileDescriptorProto(name=f"{syntax}.proto", package=syntax, syntax=syntax)
    message = file.message_type.add(name="All")

    def add(name, kind, label=Field.LABEL_OPTIONAL, **more):
        message.field.add(name=name, number=len(message.field) + 1, type=kind, label=label, **more)

    for kind in [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 15, 16, 17, 18]:
        add(f"one_of_type_{kind}", kind)
        add(f"many_of_type_{kind}", kind, Field.LABEL_REPEATED)
    message.oneof_decl.add(name="choice")
    add("first_choice", Field.TYPE_INT32, oneof_index=0)
    add("second_choice", Field.TYPE_STRING, oneof_index=0)
    entry = message.nested_type.add(name="NotesEntry", options={"map_entry": True})
    entry.field.add(name="key", number=1, type=Field.TYPE_INT64, label=1)
    entry.field.add(name="value", number=2, type=Field.TYPE_STRING, label=1)
    add("notes", Field.TYPE_MESSAGE, Field.LABEL_REPEATED, type_name=f".{syntax}.All.NotesEntry")
    types = "calendar_period color date datetime dayofweek decimal expr fraction interval latlng localized_text money month phone_number postal_address quaternion timeofday"
    known = "any duration empty field_mask source_context struct timestamp wrappers"
    for module in [f"type.{name}" for name in types.split()] + [f"protobuf.{name}" for name in known.split()]:
        imported = importlib.import_module(f"google.{module}_pb2").DESCRIPTOR
        file.dependency.append(imported.name)
        for kind, members in [(Field.TYPE_MESSAGE, imported.message_types_by_name), (Field.TYPE_ENUM, imported.enum_types_by_name)]:
            for member in members.values():
                add(f"some_{member.name.lower()}", kind, type_name=f".{member.full_name}")
    pool = descriptor_pool.Default()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(f"{syntax}.All"))


def scalar(field):
    if field.enum_type:
        return pick(field.enum_type.values).number
    if field.type == Field.TYPE_BYTES:
        return pick([b"", b"\xff\xfe", b"abc"])
    ranges = {Field.CPPTYPE_INT32: (-(2**31), 2**31), Field.CPPTYPE_UINT32: (0, 2**32), Field.CPPTYPE_INT64: (-(2**63), 2**63), Field.CPPTYPE_UINT64: (0, 2**64)}
    if field.cpp_type in ranges:
        low, high = ranges[field.cpp_type]
        return pick([each for each in INTEGERS if low <= each < high] + [high - 1])
    return pick({Field.CPPTYPE_BOOL: [False, True], Field.CPPTYPE_STRING: TEXTS}.get(field.cpp_type, FLOATS))


def fill(message):
    message.SetInParent()
    special = {
        "Any": lambda: message.Pack(timestamp_pb2.Timestamp(seconds=5)),
        "Timestamp": lambda: message.FromNanoseconds(pick([0, 1_700_000_000_123_456_789, -1])),
        "Duration": lambda: message.FromNanoseconds(pick([0, 1_500_000_000, -500_000_000])),
        "FieldMask": lambda: message.paths.extend(["user.display_name", "id"]),
        "Struct": lambda: message.update({"a": pick([None, 1.5, "x", [True, {"b": 0}]])}),
        "ListValue": lambda: message.extend([1, None, "x"]),
        "Value": lambda: json_format.ParseDict(pick([None, 0, "", {"b": []}]), message),
    }
    if message.DESCRIPTOR.name in special:
        return special[message.DESCRIPTOR.name]()
    for field in message.DESCRIPTOR.fields:
        if random.random() < 0.4:
            continue
        if field.name == "notes":
            message.notes.update({number: pick(TEXTS) for number in random.sample(INTEGERS, pick([1, 4]))})
        elif field.message_type:
            fill(getattr(message, field.name))
        elif field.is_repeated:
            getattr(message, field.name).extend([scalar(field), scalar(field)])
        else:
            setattr(message, field.name, scalar(field))


def protobuf():
    for syntax in ["proto2", "proto3"]:
        kind = protobuf_class(syntax)
        serializer = ProtobufSerializer(kind, registry, {"use.deprecated.format": False})
        for _ in range(ROUNDS):
            message = kind()
            fill(message)
            # Its standard JSON lists a map in another order than its bytes do.
            standard = json_format.MessageToJson(message, use_integers_for_enums=pick([False, True])) if len(message.notes) < 2 else None
            emit(serializer, f"py-{syntax}", message, standardJson=standard)


def json_schema():
    schema = {"$schema": "http://json-schema.org/draft-04/schema#", "title": "Price", "properties": {"total": {"minimum": 0, "exclusiveMinimum": True}}}
    emit(JSONSerializer(json.dumps(schema), registry), "py-json", {"total": 0.5, "city": "Malmö", "id": 2**63 - 1})


avro()
protobuf()
json_schema()
