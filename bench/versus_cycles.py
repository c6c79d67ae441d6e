"""Compares Talbot with Blender's Cycles on grey diffuse Sponza: speed, variance per sample and mean.

Needs the packages bpy, numpy and OpenEXR, except with --write-scene.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import tempfile
import time
import xml.etree.ElementTree as ET
from collections.abc import Callable
from pathlib import Path
from typing import Any

ALBEDO = 0.7
BOUNCES = 8

# Takes a seed and an output file, and returns samples per pixel per second.
Renderer = Callable[[int, Path], float]


def element(parent: ET.Element, path: str) -> ET.Element:
    found = parent.find(path)
    if found is None:
        raise SystemExit(f"the scene has no {path}")
    return found


def numbers(parent: ET.Element, path: str, key: str = "value") -> list[float]:
    return [float(word) for word in element(parent, path).attrib[key].split(",")]


def grey_scene(sponza: Path) -> ET.Element:
    """The scene's camera, lights and meshes, with one material and flat shading."""
    source = ET.parse(sponza).getroot()
    scene = ET.Element("scene", version="3.0.0")
    ET.SubElement(ET.SubElement(scene, "integrator", type="path"), "integer", name="max_depth", value=str(BOUNCES + 1))
    scene.extend([element(source, "sensor"), *source.findall("emitter")])
    element(scene, "sensor/film/rfilter").set("type", "box")
    diffuse = ET.SubElement(ET.SubElement(scene, "bsdf", type="twosided", id="grey"), "bsdf", type="diffuse")
    ET.SubElement(diffuse, "rgb", name="reflectance", value=str(ALBEDO))
    for file in source.findall("shape/string[@name='filename']"):
        shape = ET.SubElement(scene, "shape", type="obj")
        ET.SubElement(shape, "string", name="filename", value=str(sponza.resolve().parent / file.attrib["value"]))
        ET.SubElement(shape, "boolean", name="face_normals", value="true")
        ET.SubElement(shape, "ref", id="grey")
    ET.indent(scene)
    return scene


def talbot_renderer(scene: Path, options: argparse.Namespace) -> Renderer:
    def render(seed: int, output: Path) -> float:
        report = output.with_suffix(".json")
        settings = f"--size {options.size} --samples {options.samples} --threads {options.threads} --seed {seed}"
        command = [options.talbot, "render", scene, "-o", output, "--report", report, *settings.split()]
        subprocess.run([*command, "--device", "cpu", "--plain", "--quiet"], check=True)
        return options.samples / json.loads(report.read_text())["trace_and_training_seconds"]

    return render


def add_to_blender(bpy: Any, data: Any) -> Any:
    added = bpy.data.objects.new(data.name, data)
    bpy.context.scene.collection.objects.link(added)
    return added


def add_meshes(bpy: Any, scene: ET.Element) -> None:
    """As one mesh, which gives Cycles a single tree, as Talbot has."""
    for file in scene.findall("shape/string"):
        bpy.ops.wm.obj_import(filepath=file.attrib["value"], forward_axis="Y", up_axis="Z")
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.join()
    bpy.ops.mesh.customdata_custom_splitnormals_clear()
    mesh = bpy.context.object.data
    mesh.shade_flat()
    material = bpy.data.materials.new("grey")
    diffuse = material.node_tree.nodes.new("ShaderNodeBsdfDiffuse")
    diffuse.inputs["Color"].default_value = (ALBEDO, ALBEDO, ALBEDO, 1)
    material.node_tree.links.new(diffuse.outputs[0], material.node_tree.nodes["Material Output"].inputs["Surface"])
    mesh.materials.clear()
    mesh.materials.append(material)


def add_camera_and_lights(bpy: Any, scene: ET.Element) -> None:
    from mathutils import Matrix, Vector

    eye, target, up = (Vector(numbers(scene, "sensor/transform/lookat", key)) for key in ("origin", "target", "up"))
    back = (eye - target).normalized()
    right = up.cross(back).normalized()
    camera = bpy.context.scene.camera = add_to_blender(bpy, bpy.data.cameras.new("camera"))
    camera.matrix_world = Matrix.Translation(eye) @ Matrix((right, back.cross(right), back)).transposed().to_4x4()
    camera.data.sensor_fit = "HORIZONTAL"
    camera.data.angle = math.radians(numbers(scene, "sensor/float[@name='fov']")[0])

    sun = add_to_blender(bpy, bpy.data.lights.new("sun", "SUN"))
    irradiance = Vector(numbers(scene, "emitter[@type='directional']/rgb"))
    sun.data.energy, sun.data.color, sun.data.angle = max(irradiance), irradiance / max(irradiance), 0
    sun.rotation_euler = Vector(numbers(scene, "emitter[@type='directional']/vector")).to_track_quat("-Z").to_euler()

    sky = bpy.context.scene.world = bpy.data.worlds.new("sky")
    radiance = numbers(scene, "emitter[@type='constant']/rgb")
    sky.node_tree.nodes["Background"].inputs["Color"].default_value = (*radiance, 1)


def cycles_renderer(scene: ET.Element, options: argparse.Namespace) -> Renderer:
    import bpy

    bpy.ops.wm.read_factory_settings(use_empty=True)
    add_meshes(bpy, scene)
    add_camera_and_lights(bpy, scene)
    settings, cycles = bpy.context.scene.render, bpy.context.scene.cycles
    settings.engine, settings.use_persistent_data = "CYCLES", True
    settings.threads_mode, settings.threads = "FIXED", options.threads
    settings.resolution_x, settings.resolution_y = map(int, options.size.split("x"))
    settings.image_settings.file_format, settings.image_settings.color_depth = "OPEN_EXR", "32"
    cycles.max_bounces = cycles.diffuse_bounces = BOUNCES - 1  # Its 0 is direct light.
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.light_sampling_threshold = 0
    cycles.pixel_filter_type = "BOX"

    def seconds_for(samples: int) -> float:
        cycles.samples = samples
        bpy.context.scene.update_tag()  # Or the kept data would keep the old settings too.
        start = time.perf_counter()
        bpy.ops.render.render()
        return time.perf_counter() - start

    def render(seed: int, output: Path) -> float:
        cycles.seed = seed
        overhead = seconds_for(1)  # Taking a one-sample render away leaves no set-up in the time.
        rate = (options.samples - 1) / (seconds_for(options.samples) - overhead)
        bpy.data.images["Render Result"].save_render(str(output))
        return rate

    seconds_for(1)  # Builds the tree.
    return render


def summarise(name: str, rates: list[float], files: list[Path]) -> tuple[float, float, float]:
    """Returns the best pixel-samples per second, and the images' variance and mean."""
    import numpy as np
    import OpenEXR

    def read(file: Path) -> Any:
        return next(iter(OpenEXR.File(str(file)).channels().values())).pixels[..., :3]

    images = np.array([read(file) for file in files], dtype=np.float64)
    speeds = [rate * images.shape[1] * images.shape[2] / 1e6 for rate in rates]
    variance, mean = float(images.var(axis=0, ddof=1).mean()), float(images.mean())
    print(f"{name}: {max(speeds):.3f} Msamples/s (median {statistics.median(speeds):.3f}), mean {mean:.4f}", end="")
    return max(speeds), variance, mean


def compare(scene: ET.Element, folder: Path, options: argparse.Namespace) -> None:
    ET.ElementTree(scene).write(folder / "grey.xml")
    renderers = {"Talbot": talbot_renderer(folder / "grey.xml", options), "Cycles": cycles_renderer(scene, options)}
    files = {name: [folder / f"{name}-{seed}.exr" for seed in range(options.seeds)] for name in renderers}
    rates: dict[str, list[float]] = {name: [] for name in renderers}
    for seed in range(options.seeds):  # In turns, so that both meet the same load on the machine.
        for name, render in renderers.items():
            rates[name].append(render(seed, files[name][seed]))
    results = []
    for name in renderers:
        results.append(summarise(name, rates[name], files[name]))
        print(f", variance per sample {results[-1][1] * options.samples:.3f}")
    speed, variance, mean = (ours / theirs for ours, theirs in zip(*results, strict=True))
    print(f"Talbot / Cycles: speed {speed:.2f}, variance {variance:.3f}, mean {mean:.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sponza", type=Path, help="Sponza's Mitsuba scene file")
    parser.add_argument("--write-scene", type=Path, metavar="FILE", help="only write the grey scene")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="an existing folder for the images")
    parser.add_argument("--talbot", type=Path, default=Path(__file__).resolve().parents[1] / "build/talbot")
    parser.add_argument("--size", default="640x360")
    parser.add_argument("--samples", type=int, default=16)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if min(options.samples, options.seeds) < 2:
        parser.error("--samples and --seeds must be at least 2")
    scene = grey_scene(options.sponza)
    if options.write_scene:
        ET.ElementTree(scene).write(options.write_scene)
        return
    with tempfile.TemporaryDirectory() as folder:
        compare(scene, options.keep or Path(folder), options)


if __name__ == "__main__":
    main()
