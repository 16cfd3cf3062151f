"""Decodes the sample capture from docs/wire.md alone, so that the page and the format cannot drift apart."""

import re
import zlib
from pathlib import Path


class Fields:
    def __init__(self, body):
        self.rest = bytearray(body)

    def number(self):
        byte = self.rest.pop(0)
        return byte if byte < 128 else byte - 128 + 128 * self.number()

    def signed(self):
        number = self.number()
        return -(number + 1) // 2 if number % 2 else number // 2

    def text(self):
        return bytes(self.rest.pop(0) for _ in range(self.number()))

    def argument(self):
        key, kind = self.text(), self.number()
        return key, {0: self.signed, 4: self.text}.get(kind, self.number)()


def events_of(fields):
    start = end = 0
    while fields.rest:
        head = fields.number()
        end = (start if head & 1 else end) - fields.signed()
        start = end - fields.number()
        mask = fields.number() if head & 2 else 0
        details = {bit: fields.number() for bit in range(10) if mask >> bit & 1}
        if mask >> 10 & 1:
            details[10] = fields.text()
        if mask >> 11 & 1:
            details.update(fields.argument() for _ in range(fields.number()))
        yield head // 4, start, end, details


pieces = (Path(__file__).parent / "samples" / "v1.wire").read_bytes().split(b"\xc0")
assert pieces[0] == b"boot: ready\r\n"
rows, events, before_flush = {}, [], 0
for sequence, piece in enumerate(filter(None, pieces[1:])):
    frame = re.sub(b"\xc1(.)", lambda found: bytes([found[1][0] ^ 0x20]), piece, flags=re.DOTALL)
    assert zlib.crc32(frame[:-4]).to_bytes(4, "little") == frame[-4:]
    version, kind = divmod(frame[0], 16)
    fields = Fields(frame[1:-4])
    assert (version, fields.number(), fields.number()) == (1, sequence, 0)
    if kind == 8:
        _batch, index = fields.number(), fields.number()
        assert index == len(events) - before_flush
        events += events_of(fields)
    else:
        before_flush = len(events) if kind == 0 else before_flush
        row = rows[kind, fields.text(), fields.text()] = []
        while fields.rest:
            row.append(fields.number())

assert rows[2, b"Net", b"model"] == [0, 2, 222_000, 2000, 111_000, 111_000]
assert rows[1, b"manual", b""][:2] == [1_000_000_000, 2] and rows[1, b"manual", b""][5] == 3
assert rows[6, b"main", b""] == [1, 1]
assert sorted((start, end) for label, start, end, _ in events if label == 1) == [(1000, 101_000), (112_000, 212_000)]
by_label = {label: details for label, _, _, details in events}
assert by_label[rows[5, b"battery", b""][0]].items() >= {2: 5, 5: 0x400A << 48, 10: b"V"}.items()
assert by_label[rows[2, b"a\xc0\xc1\nz", b""][0]].items() >= {
    b"mode": b"int8", b"scale": 0x3FE0 << 48, b"layer": -3}.items()
