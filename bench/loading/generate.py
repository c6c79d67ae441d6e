"""Writes large glTF scenes: a garden of distinct triangles with alpha foliage, or a meadow of instances."""

import argparse
import json
import math
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

GRID = 50  # A patch of ground and a tree's trunk are each this many quads on a side.
LEAVES = 2 * GRID * GRID  # So half of the triangles are leaves.
PLOT = 4.0  # Metres.
GROUND, BARK, LEAF = range(3)


class Writer:
    def __init__(self, data: BinaryIO) -> None:
        self.data = data
        self.json: dict[str, Any] = {name: [] for name in ("bufferViews", "accessors", "meshes", "nodes")}

    def add(self, name: str, item: dict[str, Any]) -> int:
        self.json[name].append(item)
        return len(self.json[name]) - 1

    def accessor(self, values: np.ndarray, bounded: bool = False) -> int:
        are_indices = values.ndim == 1
        stored = values.astype("<u4" if are_indices else "<f4")
        view = self.add("bufferViews", {"buffer": 0, "byteOffset": self.data.tell(), "byteLength": stored.nbytes})
        self.data.write(stored.tobytes())
        kind = "SCALAR" if are_indices else f"VEC{values.shape[1]}"
        item = {"bufferView": view, "componentType": 5125 if are_indices else 5126, "count": len(values), "type": kind}
        bounds = {"min": stored.min(0).tolist(), "max": stored.max(0).tolist()} if bounded else {}
        return self.add("accessors", item | bounds)

    def primitive(
        self, positions: np.ndarray, normals: np.ndarray, uvs: np.ndarray, quads: np.ndarray, material: int
    ) -> dict[str, Any]:
        attributes = {
            "POSITION": self.accessor(positions.reshape(-1, 3), bounded=True),
            "NORMAL": self.accessor(unit(normals).reshape(-1, 3)),
            "TEXCOORD_0": self.accessor(uvs.reshape(-1, 2)),
        }
        indices = self.accessor(quads[:, [0, 1, 2, 0, 2, 3]].ravel())
        return {"attributes": attributes, "indices": indices, "material": material}

    def surface(self, positions: np.ndarray, material: int) -> dict[str, Any]:
        normals = np.cross(np.gradient(positions, axis=1), np.gradient(positions, axis=0))
        corners = np.arange((GRID + 1) ** 2).reshape(GRID + 1, -1)[:-1, :-1].reshape(-1, 1)
        quads = corners + np.array([0, 1, GRID + 2, GRID + 1])
        return self.primitive(positions, normals, np.stack(unit_square(), -1), quads, material)

    def leaves(self, centres: np.ndarray, random: np.random.Generator) -> dict[str, Any]:
        normals = unit(random.normal(size=centres.shape))
        along = unit(np.cross(normals, random.normal(size=centres.shape)))
        uvs = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
        positions = centres[:, None] + 0.15 * (uvs - 0.5) @ np.stack([along, np.cross(normals, along)], 1)
        quads = np.arange(4 * len(centres)).reshape(-1, 4)
        return self.primitive(positions, normals.repeat(4, 0), np.tile(uvs, (len(centres), 1)), quads, LEAF)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def unit_square() -> list[np.ndarray]:
    return list(np.meshgrid(*[np.linspace(0, 1, GRID + 1)] * 2))


def garden(writer: Writer, triangles: int, random: np.random.Generator) -> None:
    plots = math.ceil(triangles / (4 * LEAVES))
    side = math.ceil(math.sqrt(plots))
    u, v = unit_square()
    for plot in range(plots):
        x, z = PLOT * (plot % side + u), PLOT * (plot // side - v)
        ground = np.stack([x, 0.2 * np.sin(x) * np.cos(0.7 * z), z], -1)
        foot, height = ground[tuple(random.integers(10, GRID - 10, 2))], random.uniform(2, 4)
        angle = 2 * np.pi * u
        radius = 0.2 - 0.12 * v + 0.01 * np.sin(9 * angle + 5 * v)
        trunk = foot + np.stack([radius * np.cos(angle), height * v, -radius * np.sin(angle)], -1)
        crown = foot + np.array([0, height, 0]) + random.normal(scale=0.6, size=(LEAVES, 3))
        parts = [writer.surface(ground, GROUND), writer.surface(trunk, BARK), writer.leaves(crown, random)]
        writer.add("nodes", {"mesh": writer.add("meshes", {"primitives": parts})})


def meadow(writer: Writer, instances: int, random: np.random.Generator) -> None:
    tuft = writer.add("meshes", {"primitives": [writer.leaves(random.normal(scale=0.1, size=(50, 3)), random)]})
    half_turns = random.uniform(0, np.pi, (instances, 1))
    attributes = {
        "TRANSLATION": writer.accessor(random.random((instances, 3)) * [1, 0, 1] * 0.4 * math.sqrt(instances)),
        "ROTATION": writer.accessor(np.sin(half_turns) * [0, 1, 0, 0] + np.cos(half_turns) * [0, 0, 0, 1]),
        "SCALE": writer.accessor(random.uniform(0.5, 1.5, (instances, 1)).repeat(3, 1)),
    }
    writer.add("nodes", {"mesh": tuft, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}})
    writer.json["extensionsUsed"] = ["EXT_mesh_gpu_instancing"]


def write_leaf(path: Path) -> None:
    """A green lens shape on a clear ground, as a TGA file."""
    u, v = np.meshgrid(*[np.linspace(-1, 1, 128)] * 2)
    pixels = np.full((128, 128, 4), (40, 130, 60, 0), np.uint8)
    pixels[..., 3] = 255 * (np.abs(u) < 0.6 * (1 - v * v))
    path.write_bytes(bytes([0, 0, 2, *[0] * 9, 128, 0, 128, 0, 32, 8]) + pixels.tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["garden", "meadow"])
    parser.add_argument("count", type=int, help="triangles of the garden, or instances of the meadow")
    parser.add_argument("output", type=Path, help="a .gltf file; a .bin and a .tga file go beside it")
    arguments = parser.parse_args()
    data_path, leaf_path = arguments.output.with_suffix(".bin"), arguments.output.with_suffix(".tga")
    with data_path.open("wb") as data:
        writer = Writer(data)
        (garden if arguments.kind == "garden" else meadow)(writer, arguments.count, np.random.default_rng(1))
    write_leaf(leaf_path)
    plain = [{"baseColorFactor": [*color, 1], "metallicFactor": 0} for color in ((0.2, 0.25, 0.1), (0.2, 0.12, 0.07))]
    leaf = {"baseColorTexture": {"index": 0}, "metallicFactor": 0, "roughnessFactor": 0.6}
    writer.json |= {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(range(len(writer.json["nodes"])))}],
        "buffers": [{"uri": data_path.name, "byteLength": data_path.stat().st_size}],
        "images": [{"uri": leaf_path.name}],
        "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": core} for core in plain]
        + [{"pbrMetallicRoughness": leaf, "alphaMode": "MASK", "doubleSided": True}],
    }
    arguments.output.write_text(json.dumps(writer.json))


if __name__ == "__main__":
    main()
