"""Renders every scene and model under a folder, tiny and without --lenient, and fails if any is refused or black."""

import argparse
import array
import json
import subprocess
import sys
import tempfile
from pathlib import Path

SCENES = (".xml", ".pbrt", ".gltf", ".glb")
MESHES = (".obj", ".ply", ".ply.gz")
SIDE = 48


def find_scenes(folder):
    """Mesh files in or below a scene's folder are its parts, and are not rendered alone."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    scenes = [path for path in files if path.name.lower().endswith(SCENES)]
    homes = {path.parent for path in scenes}
    return scenes + [path for path in files if path.name.lower().endswith(MESHES) and homes.isdisjoint(path.parents)]


def fault_of(talbot, scene, device, scratch):
    image, report = scratch / "image.pfm", scratch / "report.json"
    command = [talbot, "render", scene, "--quiet", "--device", device, "--size", f"{SIDE}x{SIDE}", "--samples", "4"]
    result = subprocess.run([*command, "-o", image, "--report", report], capture_output=True, text=True)
    if result.returncode:
        return f"exit status {result.returncode}: {result.stderr.strip()}"
    if json.loads(report.read_text())["non_finite_samples"]:
        return "samples that are not finite"
    values = array.array("f", image.read_bytes()[-SIDE * SIDE * 12 :])
    return "the image is black" if max(values) <= 0 else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("talbot", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--skip", action="append", default=[], metavar="NAME", help="a file or folder to leave out")
    arguments = parser.parse_args()
    scenes = [path for path in find_scenes(arguments.folder) if set(arguments.skip).isdisjoint(path.parts)]
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for scene in scenes:
            fault = fault_of(arguments.talbot.resolve(), scene, arguments.device, Path(scratch))
            print(f"{scene.relative_to(arguments.folder)}: {fault or 'ok'}", flush=True)
            failures += fault is not None
    print(f"{len(scenes) - failures} of {len(scenes)} scenes rendered on {arguments.device}")
    sys.exit(1 if failures or not scenes else 0)


if __name__ == "__main__":
    main()
