"""Prints the seconds that Mitsuba 3 takes to load an XML or PLY file and render one sample on SIDE x SIDE pixels.

Python's start and the import of Mitsuba are not counted. The scalar variant compiles nothing, so it starts soonest.
"""

import sys
import time
from pathlib import Path

import mitsuba

sys.path.append(str(Path(__file__).parent.parent / "crosscheck"))
from renderers import Job, resized

path, side = Path(sys.argv[1]), int(sys.argv[2])
mitsuba.set_variant("scalar_rgb")
mitsuba.set_log_level(mitsuba.LogLevel.Error)
text = resized(Job(path.name, path, side, side, 1)) if path.suffix == ".xml" else None
model = {
    "type": "scene",
    "integrator": {"type": "path"},
    "sensor": {"type": "perspective", "film": {"type": "hdrfilm", "width": side, "height": side}},
    "sky": {"type": "constant"},
    "mesh": {"type": "ply", "filename": str(path)},
}
start = time.perf_counter()
mitsuba.render(mitsuba.load_string(text) if text else mitsuba.load_dict(model), spp=1)
print(time.perf_counter() - start)
