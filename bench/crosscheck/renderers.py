"""Runs Mitsuba 3 and Talbot on the same scene file.

Mitsuba's images are cached under the scene's contents. With a full cache, a machine needs no Mitsuba.
"""

import hashlib
import importlib
import json
import subprocess
import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

BATCHES = 8  # Renders with separate seeds, whose spread gives the noise.


@dataclass
class Job:
    name: str
    scene: Path
    width: int
    height: int
    samples: int  # For each pixel of each batch.
    mean_limit: float = 0.01
    block_limit: float = 0.03
    integrator: str = ""  # Replaces the scene's, for Mitsuba.
    sampler: str = "independent"


def load_mitsuba() -> Any:
    """The LLVM variant is the fastest on a CPU, but needs that library: see DRJIT_LIBLLVM_PATH."""
    mitsuba = importlib.import_module("mitsuba")
    mitsuba.set_variant("llvm_ad_rgb", "scalar_rgb")
    mitsuba.set_log_level(mitsuba.LogLevel.Error)
    return mitsuba


def read_pfm(path: Path) -> np.ndarray:
    _, size, scale, pixels = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(pixels, "<f4" if float(scale) < 0 else ">f4").reshape(height, width, 3)[::-1]


def read_reference(path: Path, cache: Path) -> np.ndarray:
    saved = cache / f"{path.stem}-{hashlib.sha256(path.read_bytes()).hexdigest()[:12]}.npy"
    if not saved.exists():
        mitsuba = load_mitsuba()
        rgb = mitsuba.Bitmap(str(path)).convert(mitsuba.Bitmap.PixelFormat.RGB, mitsuba.Struct.Type.Float32, False)
        np.save(saved, np.array(rgb))
    return np.load(saved)


def resized(job: Job, folder: Path) -> str:
    """The scene with a small film, a box filter, and a sampler that Mitsuba 3 has. It finds its files in folder."""
    root = ElementTree.parse(job.scene).getroot()
    root.insert(0, ElementTree.Element("path", value=str(folder)))
    sensor = next(root.iter("sensor"))
    for old in sensor.findall("film") + sensor.findall("sampler"):
        sensor.remove(old)
    size = f'<integer name="width" value="{job.width}"/><integer name="height" value="{job.height}"/>'
    sensor.append(ElementTree.fromstring(f'<film type="hdrfilm">{size}<rfilter type="box"/></film>'))
    count = f'<integer name="sample_count" value="{job.samples}"/>'
    sensor.append(ElementTree.fromstring(f'<sampler type="{job.sampler}">{count}</sampler>'))
    for integrator in root.iter("integrator"):
        integrator.set("type", job.integrator or integrator.attrib["type"])
        for old in integrator.findall("*[@name='strictNormals']"):
            integrator.remove(old)
    for default in root.findall("default"):  # Mitsuba refuses one that is unused.
        if "$" + default.attrib["name"] not in ElementTree.tostring(root, encoding="unicode"):
            root.remove(default)
    return ElementTree.tostring(root, encoding="unicode")


def cache_name(job: Job) -> str:
    text = resized(job, Path())
    key = hashlib.sha256(text.encode())
    for path in sorted(job.scene.parent.rglob("*")):
        if path.is_file() and f'{path.name}"' in text:
            key.update(path.read_bytes())
    return f"{job.name}-{key.hexdigest()[:12]}.npy"


def mitsuba_batches(job: Job, cache: Path) -> np.ndarray:
    saved = cache / cache_name(job)
    if not saved.exists():
        mitsuba = load_mitsuba()
        scene = mitsuba.load_string(resized(job, job.scene.resolve().parent))
        np.save(saved, [np.array(mitsuba.render(scene, seed=seed)) for seed in range(BATCHES)])
    return np.load(saved)


def talbot_batches(job: Job, talbot: Path, device: str, cache: Path, options: list[str]) -> tuple[np.ndarray, float]:
    """Also gives the mean seconds of tracing. Talbot reads the scene unchanged, and so takes the depth from it."""
    output, report = cache / f"{job.name}.pfm", cache / f"{job.name}.json"
    command = [str(talbot), "render", str(job.scene), "--quiet", "--device", device, "-o", str(output), *options]
    command += ["--size", f"{job.width}x{job.height}", "--samples", str(job.samples), "--report", str(report)]
    batches, seconds = [], 0.0
    for seed in range(BATCHES):
        result = subprocess.run([*command, "--seed", str(seed)], capture_output=True, text=True)
        if result.returncode:
            raise RuntimeError(result.stderr.strip())
        batches.append(read_pfm(output))
        seconds += json.loads(report.read_text())["trace_and_training_seconds"]
    output.unlink()
    report.unlink()
    return np.array(batches), seconds / BATCHES
