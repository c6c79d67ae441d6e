"""Renders every scene, model and sky under a folder, small, on the CPU and on each Vulkan device.

Usage: render_all.py TALBOT FOLDER [DEVICE]...
None may need --lenient, give a non-finite sample or a flat picture, and the devices must agree in their mean.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "cli"))
from images import read_pfm

SCENE_ENDINGS = (".gltf", ".glb", ".obj", ".ply", ".ply.gz", ".xml", ".pbrt")


def find_scenes(folder):
    """Leaves out the meshes that a Mitsuba or pbrt scene beside or above them includes."""
    files = sorted(path for path in folder.rglob("*") if path.name.endswith(SCENE_ENDINGS))
    homes = {path.parent for path in files if path.suffix in (".xml", ".pbrt")}
    for path in files:
        included = homes.intersection(path.parents) and not (path.parent in homes and path.suffix in (".xml", ".pbrt"))
        if not included:
            yield [str(path)]
    for sky in sorted([*folder.glob("sky/*/*.hdr"), *folder.glob("sky/*/*.exr")]):
        yield ["cornell-box", "--env", str(sky)]


def mean_of_render(talbot, scene, device):
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--device", device, "--size", "48x32", "--samples", "8", "-o", "a.pfm", "--report", "a.json"]
        run = subprocess.run([talbot, "render", *scene, *options], cwd=scratch, capture_output=True, text=True)
        if run.returncode:
            raise ValueError(f"{device}: {run.stderr.strip()}")
        if json.loads(Path(scratch, "a.json").read_text())["non_finite_samples"]:
            raise ValueError(f"{device}: non-finite samples")
        values = read_pfm(Path(scratch, "a.pfm")).values
    if len(set(values)) <= 3:
        raise ValueError(f"{device}: the picture is flat")
    # The devices trace the same paths but for rounding; this keeps one that strays into a lamp from deciding.
    return sum(value / (1 + value) for value in values) / len(values)


def passes(talbot, scene, devices):
    try:
        means = [mean_of_render(talbot, scene, device) for device in devices]
        if max(means) > 1.02 * min(means):
            raise ValueError(f"the means differ: {dict(zip(devices, means, strict=True))}")
    except ValueError as fault:
        print(f"{scene[-1]}: {fault}", flush=True)
        return False
    return True


def main(talbot, folder, devices):
    gpus = json.loads(subprocess.check_output([talbot, "devices", "--json"]))["gpus"]
    devices = devices or ["cpu"] + [f"gpu:{index}" for index, gpu in enumerate(gpus) if not gpu["lacks"]]
    scenes = list(find_scenes(folder))
    # A software GPU spends most of the time compiling, on one core.
    with ThreadPoolExecutor(min(os.cpu_count(), 8)) as pool:
        failed = list(pool.map(lambda scene: passes(talbot, scene, devices), scenes)).count(False)
    print(f"{len(scenes) - failed} passed, {failed} failed")
    return 1 if failed or not scenes else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3:]))
