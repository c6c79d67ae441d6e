"""Holds the offsets and strides of every struct in the shader's buffers against the C compiler's."""

import json
import subprocess
import sys

shader, compiler, sources = sys.argv[1:]
types = json.loads(subprocess.check_output(["spirv-cross", shader, "--reflect"]))["types"]
ONLY_IN_SHADERS = {"PausedThread", "Thread", "Flight", "Path", "Segment", "Globals", "Push", "CounterBuffer"}

checks = []
for struct in types.values():
    name = struct["name"]
    for member in struct.get("members", []):
        inner = types.get(member["type"], {}).get("name")
        if member["name"] == "entries" and inner == "PausedThread":
            checks.append(f"{member['array_stride']} <= THREAD_BYTES")
        elif member["name"] == "entries":
            checks.append(f"sizeof({inner or member['type']}) == {member['array_stride']}")
        elif "offset" in member and name not in ONLY_IN_SHADERS:
            checks.append(f"offsetof({name}, {member['name']}) == {member['offset']}")

for expected in ("sizeof(Vertex)", "offsetof(Constants", "offsetof(Launch", "sizeof(Tally)", "THREAD_BYTES"):
    assert any(expected in check for check in checks), f"the reflection has nothing for {expected}"

program = '#include <stddef.h>\n#include "kernel/integrator/estimate.h"\n#include "device/vulkan/launch.h"\n'
program += "".join(f'_Static_assert({check}, "");\n' for check in checks)
subprocess.run([compiler, "-xc", "-fsyntax-only", f"-I{sources}", "-"], input=program.encode(), check=True)
print(f"{len(checks)} offsets and strides agree")
