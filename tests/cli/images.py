"""Reads what Talbot writes with none of its code."""

import struct
import zlib
from array import array
from collections import namedtuple


class Picture(namedtuple("Picture", "width height channels values")):
    def at(self, x, y):
        start = (y * self.width + x) * self.channels
        return list(self.values[start : start + self.channels])

    def mean(self):
        return sum(self.values) / len(self.values)


def read_pfm(path):
    kind, size, scale, data = path.read_bytes().split(b"\n", 3)
    assert float(scale) < 0
    width, height = map(int, size.split())
    channels = 3 if kind == b"PF" else 1
    row = 4 * width * channels
    rows = [data[y * row : (y + 1) * row] for y in reversed(range(height))]
    return Picture(width, height, channels, array("f", b"".join(rows)))


def read_png(path):
    data, position, packed = path.read_bytes(), 8, b""
    width, height, depth, kind = struct.unpack(">IIBB", data[16:26])
    assert depth == 8
    while position < len(data):
        length, name = struct.unpack(">I4s", data[position : position + 8])
        packed += data[position + 8 : position + 8 + length] if name == b"IDAT" else b""
        position += length + 12
    channels = {0: 1, 2: 3, 6: 4}[kind]
    raw, row = zlib.decompress(packed), width * channels
    values = [0] * row
    for start in range(0, len(raw), row + 1):
        assert raw[start] in (0, 2), "only the filters None and Up are known here"
        above = values[-row:] if raw[start] else [0] * row
        values += [(a + b) % 256 for a, b in zip(above, raw[start + 1 : start + 1 + row], strict=True)]
    return Picture(width, height, channels, values[row:])


def exr_channels(path):
    """Each channel's name and type, where 2 is float."""
    rest, channels = path.read_bytes().split(b"channels\0chlist\0", 1)[1][4:], {}
    while rest[0]:
        name, rest = rest.split(b"\0", 1)
        channels[name.decode()], rest = rest[0], rest[16:]
    return channels
