"""Time from launch to first sample, and peak memory: on generated scenes, and against Mitsuba 3 on real ones.

The generated scenes need numpy, and the comparison needs the package mitsuba.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
SIDE = 16  # Pixels: few enough that rendering them takes no time.
DRAGON = "mesh/dragon/dragon_vrip.ply.gz"


def seconds_of(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def launch_talbot(talbot: Path, scene: Path, scratch: Path) -> dict[str, Any]:
    """The report, with the seconds that the whole process took."""
    command = [str(talbot), "render", str(scene), "--quiet", "--device", "cpu", "--size", f"{SIDE}x{SIDE}"]
    command += ["--samples", "1", "-o", str(scratch / "image.pfm"), "--report", str(scratch / "report.json")]
    return {"seconds": seconds_of(command), **json.loads((scratch / "report.json").read_text())}


def measure_generated(talbot: Path, kind: str, count: int, runs: int, scratch: Path) -> None:
    scene = scratch / "scene.gltf"
    # In a process of its own, since a child inherits its parent's peak memory.
    subprocess.run([sys.executable, HERE / "generate.py", kind, str(count), scene], check=True)
    report = sorted((launch_talbot(talbot, scene, scratch) for _ in range(runs)), key=lambda r: r["seconds"])[runs // 2]
    peak, unit = report["peak_memory_bytes"], "triangle" if kind == "garden" else "instance"
    print(
        f"{kind} of {count} {unit}s: {report['seconds']:.2f} s (load {report['load_seconds']:.2f}, "
        f"build {report['build_seconds']:.2f}), peak {peak / 1e6:.0f} MB, {peak / count:.0f} bytes each"
    )


def compare(talbot: Path, scenes: Path, runs: int, scratch: Path) -> None:
    unpacked = scratch / "dragon.ply"  # Mitsuba cannot read it gzipped. Talbot still does.
    with unpacked.open("wb") as file:
        subprocess.run(["gzip", "-dc", scenes / DRAGON], stdout=file, check=True)
    for name in ("mitsuba/sponza/scene.xml", "mitsuba/living-room/scene.xml", DRAGON):
        small = scratch / "small.xml"
        prepare: list[str | Path] = [
            sys.executable,
            HERE / "mitsuba_scene.py",
            unpacked if name == DRAGON else scenes / name,
            str(SIDE),
            small,
        ]
        program = subprocess.check_output(prepare, text=True).strip()
        ours, theirs = [], []
        for _ in range(runs):
            ours.append(launch_talbot(talbot, scenes / name, scratch)["seconds"])
            # The scalar variant compiles nothing, so it starts soonest.
            theirs.append(seconds_of([program, "-m", "scalar_rgb", "-o", str(scratch / "image.exr"), str(small)]))
        a, b = statistics.median(ours), statistics.median(theirs)
        print(f"{name}: Talbot {a:.3f} s, Mitsuba {b:.3f} s, {b / a:.2f}x sooner")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("talbot", type=Path)
    parser.add_argument("--garden", type=int, metavar="TRIANGLES")
    parser.add_argument("--meadow", type=int, metavar="INSTANCES")
    parser.add_argument("--mitsuba", type=Path, metavar="SCENES", help="the folder with mitsuba/ and mesh/")
    parser.add_argument("--runs", type=int, default=3, help="the median is reported")
    arguments = parser.parse_args()
    talbot = arguments.talbot.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        for kind in ("garden", "meadow"):
            if count := getattr(arguments, kind):
                measure_generated(talbot, kind, count, arguments.runs, Path(scratch))
        if arguments.mitsuba:
            compare(talbot, arguments.mitsuba, arguments.runs, Path(scratch))


if __name__ == "__main__":
    main()
