"""What a sample costs with many lights, and what features cost a scene that shows none of them."""

import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOM = Path(__file__).resolve().parent.parent / "scenes/cornell-box.json"
TRIANGLES = 100_000
DARK = {"model": "diffuse", "color": 0}
LAMP = {**DARK, "emission": 20}
LAYERED = {
    "metallic": 0.5,
    "roughness": 0.3,
    "transmission": 0.5,
    "thin": True,
    "coat": 1,
    "sheen_color": 1,
    "iridescence": 1,
}
SMOKE = {"opacity": 0, "interior": {"scattering": 1}}


def write_confetti(path: Path) -> None:
    """Small triangles, turned at random, all through the upper half of the room."""
    numbers = random.Random(1)
    lines = []
    for _ in range(TRIANGLES):
        center = [numbers.uniform(-0.95, 0.95), numbers.uniform(1.3, 1.95), numbers.uniform(-0.95, 0.95)]
        lines += ["v " + " ".join(f"{x + numbers.uniform(-0.002, 0.002):.6f}" for x in center) for _ in range(3)]
        lines.append("f -3 -2 -1")
    path.write_text("\n".join(lines))


def write_panel(path: Path) -> None:
    """One lamp under the ceiling, cut into as many triangles. They are uneven, so none join into parallelograms."""
    numbers = random.Random(1)
    side = round((TRIANGLES / 2) ** 0.5)
    lines = [
        f"v {(i + numbers.random() / 3) / side - 0.5:.6f} 1.98 {j / side - 0.5:.6f}"
        for i in range(side + 1)
        for j in range(side + 1)
    ]
    for corner in (i * (side + 1) + j + 1 for i in range(side) for j in range(side)):
        lines.append(f"f {corner} {corner + side + 1} {corner + side + 2} {corner + 1}")
    path.write_text("\n".join(lines))


def room_with(path: Path, *objects: dict[str, Any]) -> Path:
    room = json.loads(ROOM.read_text())
    room["objects"] += objects
    path.write_text(json.dumps(room))
    return path


def hidden(material: dict[str, Any]) -> dict[str, Any]:
    return {"shape": "cube", "material": material, "position": [0, 1, -1.5], "scale": 0.1}


def seconds(talbot: Path, scene: Path, options: list[str]) -> float:
    report = scene.with_suffix(".report.json")
    output = ["-o", str(scene.with_suffix(".pfm")), "--report", str(report)]
    subprocess.run([talbot, "render", scene, "--quiet", *options, *output], check=True)
    return float(json.loads(report.read_text())["trace_and_training_seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("talbot", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--size", default="128x128")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    options = ["--device", arguments.device, "--size", arguments.size, "--samples", "64"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_confetti(folder / "confetti.obj")
        write_panel(folder / "panel.obj")
        pairs = {
            "100,000 scattered lamps": [{"file": "confetti.obj", "material": m} for m in (DARK, LAMP)],
            "a lamp of 100,000 triangles": [{"file": "panel.obj", "material": m} for m in (DARK, LAMP)],
            "a hidden layered material": [hidden(DARK), hidden(LAYERED)],
            "a hidden medium": [hidden(DARK), hidden(SMOKE)],
        }
        for title, pair in pairs.items():
            scenes = [room_with(folder / f"{i}.json", extra) for i, extra in enumerate(pair)]
            rounds = [[seconds(arguments.talbot, scene, options) for scene in scenes] for _ in range(arguments.rounds)]
            without, with_it = (min(times) for times in zip(*rounds, strict=True))
            print(f"{title}: {with_it:.3f} s against {without:.3f} s, {with_it / without:.2f}x", flush=True)


if __name__ == "__main__":
    main()
