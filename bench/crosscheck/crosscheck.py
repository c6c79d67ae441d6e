"""Compares Talbot with Mitsuba 3 and with renders by pbrt-v4. Exits with 1 if a limit is passed.

plugins  a small scene for each Mitsuba plugin, against Mitsuba 3; needs no scenes
mitsuba  the scenes of SCENES/mitsuba, against Mitsuba 3
pbrt     the scenes of SCENES/pbrt, against REFERENCES/NAME.exr
jade     the Dragon of SCENES/mesh in jade, against Mitsuba 3
race     the time to equal error on that scene, against Mitsuba 3

Needs the Python packages mitsuba, numpy and pillow. Each pair of pictures is saved in the cache folder, Talbot's first.
"""

import argparse
import sys
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

import jade
import numpy as np
import plugin_scenes
from PIL import Image
from renderers import Job, mitsuba_batches, read_reference, talbot_batches

DRAGON = "mesh/dragon/dragon_vrip.ply.gz"
LUMINANCE = np.array([[0.2126], [0.7152], [0.0722]])
# Path tracing cannot converge the caustic of veach-bidir, so it runs only when named. water-caustic is beyond it.
ON_REQUEST = {"veach-bidir", "pbrt-veach-bidir"}
# Sample counts aim at noise of under a third of a block's limit.
MITSUBA_SCENES = [
    Job("cornell-box", Path("cornell-box/scene_v3.xml"), 64, 64, 1024, block_limit=0.01),
    Job("cornell-box-0.5", Path("cornell-box/scene_v0.6.xml"), 64, 64, 1024, block_limit=0.01),
    # The shadow rays of Mitsuba's `path` stop at any mask, so the sun never passes foliage. Those of `volpath` do pass.
    Job(
        "sponza", Path("sponza/scene.xml"), 64, 36, 4096, block_limit=0.01, integrator="volpath", sampler="multijitter"
    ),
    Job("veach-mis", Path("veach-mis/scene.xml"), 64, 36, 8192),
    Job("staircase2", Path("staircase2/scene.xml"), 48, 48, 512),
    Job("living-room", Path("living-room/scene.xml"), 64, 36, 1024),
    Job("veach-ajar", Path("veach-ajar/scene_v3.xml"), 64, 36, 4096),
    Job("veach-bidir", Path("veach-bidir/scene.xml"), 48, 48, 2048),
]
PBRT_SAMPLES = {
    "cornell-box": 16,
    "veach-mis": 128,
    "coffee": 32,
    "glass-of-water-partial": 64,
    "veach-ajar": 256,
    "veach-bidir": 256,
}


def block_means(batches: np.ndarray) -> np.ndarray:
    """For each batch, the means of a 4x4 grid, by rows, and then of the whole image."""
    blocks = [block for row in np.array_split(batches, 4, axis=1) for block in np.array_split(row, 4, axis=2)]
    return np.stack([block.mean(axis=(1, 2), dtype=np.float64) for block in [*blocks, batches]], axis=1)


def variance_of_mean(means: np.ndarray) -> np.ndarray:
    return means.var(axis=0, ddof=1) / len(means) if len(means) > 1 else np.zeros_like(means[0])


def save_pictures(path: Path, ours: np.ndarray, theirs: np.ndarray) -> None:
    pair = np.hstack([ours, theirs]) * 0.5 / np.percentile(theirs, 85)
    Image.fromarray(np.uint8(255 * np.clip(pair, 0, 1) ** (1 / 2.2))).save(path)


def compare(job: Job, ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Prints the largest differences over the channels, each with its standard error."""
    a, b = block_means(ours), block_means(theirs)
    scale = np.maximum(b.mean(axis=0), 1e-30)
    difference = (a.mean(axis=0) - b.mean(axis=0)) / scale
    noise = np.sqrt(variance_of_mean(a) + variance_of_mean(b)) / scale
    mean = (16, int(np.abs(difference[16]).argmax()))
    block = divmod(int(np.abs(difference[:16]).argmax()), difference.shape[1])
    passed = abs(difference[mean]) <= job.mean_limit and abs(difference[block]) <= job.block_limit
    figures = [f"{100 * difference[at]:+6.2f}% ± {100 * noise[at]:.2f}" for at in (mean, block)]
    place = f"row {block[0] // 4}, column {block[0] % 4}"
    print(
        f"{job.name:28} mean {figures[0]}   worst block {figures[1]} ({place})  {'ok' if passed else 'FAILED'}",
        flush=True,
    )
    return bool(passed)


def against_mitsuba(job: Job, arguments: argparse.Namespace) -> bool:
    theirs = mitsuba_batches(job, arguments.cache)
    ours, _ = talbot_batches(job, arguments.talbot, arguments.device, arguments.cache, ["--filter", "box"])
    save_pictures(arguments.cache / f"{job.name}.png", ours.mean(axis=0), theirs.mean(axis=0))
    return compare(job, ours, theirs)


def against_pbrt(job: Job, arguments: argparse.Namespace) -> bool:
    """The reference is one image, so the standard error is Talbot's alone."""
    theirs = read_reference(arguments.references / f"{job.scene.parent.name}.exr", arguments.cache)
    job.height, job.width = theirs.shape[:2]
    ours, _ = talbot_batches(job, arguments.talbot, arguments.device, arguments.cache, [])
    save_pictures(arguments.cache / f"{job.name}.png", ours.mean(axis=0), theirs)
    return compare(job, ours @ LUMINANCE, theirs[None] @ LUMINANCE)


def race(job: Job, arguments: argparse.Namespace) -> bool:
    return jade.race(job, arguments.talbot, arguments.device, arguments.cache)


def jobs_of(suite: str, arguments: argparse.Namespace) -> list[Job]:
    scenes = arguments.scenes
    if suite == "plugins":
        paths = plugin_scenes.write_scenes(arguments.cache / "plugins")
        return [Job(name, path, 64, 48, 512) for name, path in paths.items()]
    if suite == "mitsuba":
        return [replace(job, scene=scenes / "mitsuba" / job.scene) for job in MITSUBA_SCENES]
    if suite in ("jade", "race"):
        return [
            Job(
                "jade",
                jade.write_scene(scenes / DRAGON, arguments.cache / "jade"),
                64,
                48,
                64 if suite == "jade" else 32,
            )
        ]
    return [
        Job(f"pbrt-{name}", scenes / "pbrt" / name / "scene-v4.pbrt", 0, 0, samples, 0.03, 0.08)
        for name, samples in PBRT_SAMPLES.items()
    ]


def main() -> int:
    checks = {
        "plugins": against_mitsuba,
        "mitsuba": against_mitsuba,
        "pbrt": against_pbrt,
        "jade": against_mitsuba,
        "race": race,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="+", choices=checks)
    parser.add_argument("--scenes", type=Path)
    parser.add_argument("--references", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--talbot", type=Path, default=Path("build/talbot"))
    parser.add_argument("--cache", type=Path, default=Path("build/crosscheck"))
    parser.add_argument("--only", nargs="+", default=["*"], metavar="PATTERN", help="such as sponza or 'rough*'")
    arguments = parser.parse_args()
    if set(arguments.suites) != {"plugins"} and not arguments.scenes:
        parser.error("these suites need --scenes")
    if "pbrt" in arguments.suites and not arguments.references:
        parser.error("pbrt needs --references")
    arguments.cache.mkdir(parents=True, exist_ok=True)
    results = []
    for suite in arguments.suites:
        for job in jobs_of(suite, arguments):
            matches = job.name not in ON_REQUEST and any(fnmatch(job.name, pattern) for pattern in arguments.only)
            if matches or job.name in arguments.only:
                results.append(checks[suite](job, arguments))
    print(f"{sum(results)} of {len(results)} within their limits")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
