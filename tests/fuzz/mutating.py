"""Change one field of a protobuf message. Changed bytes seldom leave a message that parses."""

import random
from collections.abc import Mapping

import atheris
from google.protobuf.message import DecodeError, Message
from tfmatrix.formats import protos

AWKWARD = {
    bool: (False, True),
    int: (0, 1, 2, 7, 9, 20, 101, -1, -2, 2**31 - 1),
    float: (0.0, float("nan")),
    str: ("", "x", "k", "f", "^", ":", "x:x", "x:9", "Identity", "Placeholder", "PartitionedCall"),
    bytes: (b"", b"\xff", bytes(8)),
}


def mutator(kind):
    def mutate(data, most, seed):
        chance = random.Random(seed)
        try:
            message = protos.new(kind).FromString(data)
        except DecodeError:
            message = None
        if message is None or chance.random() < 0.2:
            return atheris.Mutate(data, most)
        if places := list(_places(message)):
            _change(*chance.choice(places), chance)
        return message.SerializeToString(deterministic=True)[:most]

    return mutate


def _places(message):
    for field, value in message.ListFields():
        yield message, field.name, value
        if field.message_type:
            many = value.values() if isinstance(value, Mapping) else value
            for inner in [value] if isinstance(value, Message) else many:
                yield from _places(inner) if isinstance(inner, Message) else ()


def _change(message, name, value, chance):
    try:
        if type(value) in AWKWARD:
            setattr(message, name, chance.choice(AWKWARD[type(value)]))
        elif isinstance(value, Message):
            message.ClearField(name)
        elif isinstance(value, Mapping):
            del value[chance.choice(sorted(value))]
        elif type(value[at := chance.randrange(len(value))]) in AWKWARD and chance.random() < 0.5:
            value[at] = chance.choice(AWKWARD[type(value[at])])
        else:
            del value[at]
    except ValueError:  # the number does not fit this field
        message.ClearField(name)
