"""Reads the compiler's remarks on the CPU's vector stages: every loop over lanes must have been vectorised."""

import re
import sys
from pathlib import Path

remarks = re.findall(r"--- !(\w+)\n(?:.*\n)*?Function: +(\w+)", Path(sys.argv[1]).read_text())
passed = {function for kind, function in remarks if kind == "Passed"}
missed = {function for kind, function in remarks if kind in ("Missed", "Failure")}
assert not missed, f"not vectorised: {sorted(missed)}"
assert {"start_plain", "sample_polygons", "shade_diffuse", "shade_layered"} <= passed, sorted(passed)
print(f"{len(passed)} stages are vectorised")
