"""Runs Mitsuba 3 and Talbot on the same scene file. Mitsuba's images are cached, since they take the longest."""

import hashlib
import subprocess
import xml.etree.ElementTree as ElementTree
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import mitsuba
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


def choose_variant() -> None:
    """The LLVM variant is the fastest on a CPU, but needs that library: see DRJIT_LIBLLVM_PATH."""
    mitsuba.set_variant("llvm_ad_rgb", "scalar_rgb")
    mitsuba.set_log_level(mitsuba.LogLevel.Error)


def read_image(path: Path) -> np.ndarray:
    bitmap = mitsuba.Bitmap(str(path))
    return np.array(bitmap.convert(mitsuba.Bitmap.PixelFormat.RGB, mitsuba.Struct.Type.Float32, False))


def resized(job: Job) -> str:
    """The scene with a small film, a box filter, and a sampler that Mitsuba 3 has. It can be saved anywhere."""
    root = ElementTree.parse(job.scene).getroot()
    root.insert(0, ElementTree.Element("path", value=str(job.scene.resolve().parent)))
    sensor = next(root.iter("sensor"))
    for old in sensor.findall("film") + sensor.findall("sampler"):
        sensor.remove(old)
    size = f'<integer name="width" value="{job.width}"/><integer name="height" value="{job.height}"/>'
    sensor.append(ElementTree.fromstring(f'<film type="hdrfilm">{size}<rfilter type="box"/></film>'))
    count = f'<integer name="sample_count" value="{job.samples}"/>'
    sensor.append(ElementTree.fromstring(f'<sampler type="independent">{count}</sampler>'))
    for integrator in root.iter("integrator"):
        for old in integrator.findall("*[@name='strictNormals']"):
            integrator.remove(old)
    for default in root.findall("default"):  # Mitsuba refuses one that is unused.
        if "$" + default.attrib["name"] not in ElementTree.tostring(root, encoding="unicode"):
            root.remove(default)
    return ElementTree.tostring(root, encoding="unicode")


def mitsuba_batches(job: Job, cache: Path) -> np.ndarray:
    text = resized(job)
    key = hashlib.sha256(f"{mitsuba.__version__}{text}".encode())
    for path in sorted(job.scene.parent.rglob("*")):
        if path.is_file() and path.name in text:
            key.update(path.read_bytes())
    saved = cache / f"{job.name}-{key.hexdigest()[:12]}.npy"
    if not saved.exists():
        scene = mitsuba.load_string(text)
        render: Callable[..., object] = mitsuba.render  # Its own annotation refuses a plain int as the seed.
        np.save(saved, [np.array(render(scene, seed=seed)) for seed in range(BATCHES)])
    return np.load(saved)


def talbot_batches(job: Job, talbot: Path, device: str, cache: Path, options: list[str]) -> np.ndarray:
    """Talbot reads the scene unchanged, and so takes the depth from it."""
    output = cache / f"{job.name}.pfm"
    command = [str(talbot), "render", str(job.scene), "--quiet", "--device", device, "-o", str(output), *options]
    command += ["--size", f"{job.width}x{job.height}", "--samples", str(job.samples)]
    batches = []
    for seed in range(BATCHES):
        result = subprocess.run([*command, "--seed", str(seed)], capture_output=True, text=True)
        if result.returncode:
            raise RuntimeError(result.stderr.strip())
        batches.append(read_image(output))
    output.unlink()
    return np.array(batches)
