"""Writes an XML or PLY file as a Mitsuba 3 scene of one sample on SIDE x SIDE pixels.

Usage: mitsuba_scene.py FILE SIDE OUTPUT
Prints the path of Mitsuba's own program, which starts without Python.
"""

import sys
from pathlib import Path

import mitsuba

sys.path.append(str(Path(__file__).parent.parent / "crosscheck"))
from renderers import Job, resized

MODEL = """<scene version="3.0.0"><integrator type="path"/><sensor type="perspective"/><emitter type="constant"/>
<shape type="ply"><string name="filename" value="{}"/></shape></scene>"""

source, side, output = Path(sys.argv[1]).resolve(), int(sys.argv[2]), Path(sys.argv[3])
scene = source
if source.suffix == ".ply":
    output.write_text(MODEL.format(source.name))
    scene = output
output.write_text(resized(Job(source.name, scene, side, side, 1), source.parent))
print(Path(mitsuba.__file__).with_name("mitsuba"))
