"""The Stanford Dragon in jade, two metres tall, and the time that Talbot and Mitsuba need for equal error on it."""

import gzip
import time
from pathlib import Path

import numpy as np
from plugin_scenes import FILM, bsdf, looking, medium, placed, plugin, scene, shape
from renderers import BATCHES, Job, load_mitsuba, resized, talbot_batches

DEPTH = 256


def write_scene(dragon: Path, folder: Path) -> Path:
    """The normals are the faces', since each renderer has its own cure for smooth ones that point the wrong way."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "dragon.ply").write_bytes(gzip.decompress(dragon.read_bytes()))
    glass = bsdf("roughdielectric", distribution="ggx", alpha=0.22**2, int_ior=1.54, ext_ior=1.0)
    jade = medium(absorption=(9, 0.7, 3.5), scattering=(35, 45, 38), g=0.45)
    upright = placed('translate x="0.006" y="-0.125"', 'scale value="13.85"')
    statue = shape("ply", upright, glass, filename="dragon.ply", face_normals=True, interior=jade)
    camera = plugin("sensor", "perspective", placed(looking("0.4,1,5")), FILM, fov=36.0)
    (folder / "jade.xml").write_text(scene(statue, camera=camera, depth=DEPTH))
    return folder / "jade.xml"


def relative_mse(batches: np.ndarray, reference: np.ndarray) -> float:
    return float((batches.var(axis=0, ddof=1) / (reference**2 + 0.01)).mean())


def mitsuba_runs(job: Job) -> dict[str, tuple[np.ndarray, float]]:
    """By default Mitsuba's roulette ends 5% of the paths at each event, which hurts long walks, so it is also off."""
    mitsuba = load_mitsuba()
    world = mitsuba.load_string(resized(job, job.scene.resolve().parent))
    runs = {}
    for kind in ("volpath", "volpathmis"):
        for roulette in (5, DEPTH):
            integrator = mitsuba.load_dict({"type": kind, "max_depth": DEPTH, "rr_depth": roulette})
            np.array(mitsuba.render(world, integrator=integrator, seed=BATCHES))  # Compiles, untimed.
            start = time.perf_counter()
            images = [np.array(mitsuba.render(world, integrator=integrator, seed=seed)) for seed in range(BATCHES)]
            runs[f"Mitsuba {kind}, rr_depth {roulette}"] = np.array(images), (time.perf_counter() - start) / BATCHES
    return runs


def race(job: Job, talbot: Path, device: str, cache: Path) -> bool:
    """Error falls as 1 / time, so relMSE times seconds is in proportion to the time for any given error."""
    runs = {"Talbot": talbot_batches(job, talbot, device, cache, ["--filter", "box"]), **mitsuba_runs(job)}
    reference = np.median([batches.mean(axis=0) for batches, _ in runs.values()], axis=0)
    costs = {}
    for name, (batches, seconds) in runs.items():
        error = relative_mse(batches, reference)
        costs[name] = error * seconds
        print(f"{name:34} relMSE {error:.4f} in {seconds:.3f} s   product {costs[name]:.5f}")
    ours = costs.pop("Talbot")
    print(f"Talbot reaches equal error {min(costs.values()) / ours:.2f}x sooner than Mitsuba's best")
    return min(costs.values()) >= 2 * ours
