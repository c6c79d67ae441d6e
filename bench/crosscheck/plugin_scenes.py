"""A small Mitsuba scene for each supported plugin, and the files that they read."""

import struct
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

TAGS = {bool: "boolean", int: "integer", float: "float", str: "string", tuple: "rgb"}


def plugin(tag: str, kind: str, *inner: str, name: str = "", **values: object) -> str:
    """An element with typed parameters. A value that is itself an element gets its keyword as its name."""
    parts = list(inner)
    for key, value in values.items():
        if isinstance(value, str) and value.startswith("<"):
            parts.append(value.replace(" ", f' name="{key}" ', 1))
        else:
            text = str(value).strip("()").lower() if isinstance(value, (bool, tuple)) else value
            parts.append(f'<{TAGS[type(value)]} name="{key}" value="{text}"/>')
    identity = f' id="{name}"' if name else ""
    return f'<{tag} type="{kind}"{identity}>{"".join(parts)}</{tag}>\n'


def bsdf(kind: str, *inner: str, **values: object) -> str:
    return plugin("bsdf", kind, *inner, name="", **values)


def emitter(kind: str, *inner: str, **values: object) -> str:
    return plugin("emitter", kind, *inner, name="", **values)


def shape(kind: str, *inner: str, **values: object) -> str:
    return plugin("shape", kind, *inner, name="", **values)


def bitmap(filename: str, **values: object) -> str:
    return plugin("texture", "bitmap", name="", filename=filename, **values)


def medium(absorption: tuple[float, ...], scattering: tuple[float, ...], g: float) -> str:
    extinction = tuple(a + s for a, s in zip(absorption, scattering, strict=True))
    albedo = tuple(round(s / t, 6) for s, t in zip(scattering, extinction, strict=True))
    scale = float(max(extinction))  # Mitsuba refuses a colour above 1.
    shares = tuple(round(t / scale, 6) for t in extinction)
    return plugin("medium", "homogeneous", plugin("phase", "hg", g=g), sigma_t=shares, scale=scale, albedo=albedo)


def placed(*steps: str) -> str:
    return f'<transform name="to_world">{"".join(f"<{step}/>" for step in steps)}</transform>'


def looking(origin: str, target: str = "0,0,0") -> str:
    return f'lookat origin="{origin}" target="{target}" up="0,1,0"'


FILM = plugin("film", "hdrfilm", width=64, height=48)
CAMERA = plugin("sensor", "perspective", placed(looking("0.6,1.6,4.4")), FILM, fov=36.0)
LAMP = shape("rectangle", placed('scale value="1.2"', looking("-2.5,3,2")), emitter("area", radiance=(8.0, 7.0, 6.0)))
LIGHTS = LAMP + emitter("constant", radiance=(0.1, 0.15, 0.2))
GREY, RED = bsdf("diffuse"), bsdf("diffuse", reflectance=(0.8, 0.2, 0.1))
FLOOR = shape("rectangle", placed('scale value="5"', 'rotate x="1" angle="-90"', 'translate y="-1.01"'), GREY)
PAINT = bitmap("paint.png")
PAINTED = bsdf("diffuse", reflectance=PAINT)
TILT = ('scale x="1.1" y="0.9" z="0.7"', 'rotate x="0.48" y="0.8" z="0.36" angle="30"', 'translate y="0.2"')
GOLD = bsdf("roughconductor", material="Au", alpha=0.25, distribution="ggx")
UV_TURN = '<transform ><scale x="2" y="1.5"/><rotate z="1" angle="20"/><translate x="-0.3" y="0.1"/></transform>'


def scene(*parts: str, camera: str = CAMERA, lights: str = LIGHTS, version: str = "3.0.0", depth: int = 24) -> str:
    if "<medium" in "".join(parts):  # Mitsuba's roulette would make long walks very noisy.
        integrator = plugin("integrator", "volpath", max_depth=depth, rr_depth=depth)
    else:
        integrator = plugin("integrator", "path", max_depth=depth)
    return f'<scene version="{version}">\n{integrator}{camera}{lights}{FLOOR}{"".join(parts)}</scene>\n'


def ball(material: str, camera: str = CAMERA, lights: str = LIGHTS) -> str:
    return scene(shape("sphere", placed('rotate x="1" angle="-90"'), material), camera=camera, lights=lights)


def cards(material: str) -> str:
    """One seen from the front, and one from behind."""
    front = placed('scale x="0.8"', 'rotate y="1" angle="-20"', 'translate x="-0.8"')
    back = placed('scale x="0.8"', 'rotate y="1" angle="150"', 'translate x="0.8" z="-0.3"')
    return scene(shape("rectangle", front, material), shape("rectangle", back, material))


def bsdf_scenes() -> dict[str, str]:
    copper = {"eta": (0.2, 0.92, 1.1), "k": (3.9, 2.45, 2.14)}
    blue = (0.15, 0.4, 0.8)
    scenes = {
        "diffuse": cards(RED),
        "conductor": ball(bsdf("conductor", material="Au", specular_reflectance=(0.9, 0.9, 0.7))),
        "dielectric": ball(bsdf("dielectric", int_ior="water", specular_transmittance=(0.9, 0.8, 0.7))),
        "thindielectric": cards(bsdf("thindielectric", int_ior=2.2, specular_transmittance=(0.9, 0.8, 0.7))),
        "plastic": ball(bsdf("plastic", diffuse_reflectance=blue)),
        "plastic-nonlinear": ball(bsdf("plastic", diffuse_reflectance=PAINT, nonlinear=True, int_ior=1.9)),
        "roughconductor-anisotropic": ball(bsdf("roughconductor", alpha_u=0.08, alpha_v=0.4, **copper)),
        "roughconductor-textured": ball(bsdf("roughconductor", alpha=bitmap("height.png", raw=True), **copper)),
        "principled": ball(bsdf("principled", base_color=blue, roughness=0.35, specular=0.7, spec_tint=0.5)),
        "principled-metal": ball(bsdf("principled", base_color=PAINT, metallic=0.8, anisotropic=0.7, roughness=0.4)),
        "principled-sheen": ball(bsdf("principled", base_color=blue, sheen=1.0, sheen_tint=0.5, flatness=0.7)),
        "principled-coat": ball(bsdf("principled", base_color=(0.1, 0.02, 0.02), clearcoat=1.0, clearcoat_gloss=0.3)),
        "principled-glass": ball(
            bsdf("principled", base_color=(0.9, 0.7, 0.5), spec_trans=0.8, roughness=0.4, eta=1.4)
        ),
        "twosided": cards(bsdf("twosided", GOLD)),
        "twosided-pair": cards(bsdf("twosided", GOLD, RED)),
        "mask": cards(bsdf("mask", bsdf("twosided", RED), opacity=PAINT)),
        "blendbsdf": ball(bsdf("blendbsdf", GOLD, RED, weight=bitmap("height.png", raw=True))),
        "bumpmap": cards(bsdf("twosided", bsdf("bumpmap", GOLD, height=bitmap("height.png", raw=True), scale=0.25))),
        "normalmap": cards(bsdf("twosided", bsdf("normalmap", GOLD, normalmap=bitmap("normals.png", raw=True)))),
        "null": ball(bsdf("null")),
        "bumpmap-outside": cards(
            bsdf("bumpmap", bsdf("twosided", RED), height=bitmap("height.png", raw=True), scale=0.5)
        ),
        "blendbsdf-nested": cards(
            bsdf("blendbsdf", bsdf("blendbsdf", RED, bsdf("null"), weight=0.7), GOLD, weight=0.3)
        ),
        "null-emitter": scene(shape("sphere", bsdf("null"), emitter("area", radiance=0.3))),
        "mask-emitter": scene(shape("sphere", bsdf("mask", RED, opacity=PAINT), emitter("area", radiance=0.3))),
    }
    for name in ("ggx", "beckmann"):
        scenes[f"roughconductor-{name}"] = ball(bsdf("roughconductor", distribution=name, alpha=0.4, **copper))
        scenes[f"roughdielectric-{name}"] = ball(bsdf("roughdielectric", distribution=name, alpha=0.3))
        scenes[f"roughplastic-{name}"] = ball(
            bsdf("roughplastic", distribution=name, alpha=0.3, diffuse_reflectance=blue)
        )
    return scenes


def shape_scenes() -> dict[str, str]:
    tilt, mirror = placed(*TILT), placed('scale x="-1"', *TILT)
    scenes = {kind: scene(shape(kind, tilt, PAINTED)) for kind in ("rectangle", "cube", "disk")}
    scenes["sphere"] = scene(shape("sphere", PAINTED, center='<point x="0.3" y="0.1" z="0"/>', radius=1.1))
    ends = {"p0": '<point value="-1,-0.3,0.5"/>', "p1": '<point value="1,0.5,-0.4"/>'}
    scenes["cylinder"] = scene(shape("cylinder", PAINTED, radius=0.7, **ends))
    scenes["obj"] = scene(shape("obj", tilt, PAINTED, filename="hill.obj"))
    scenes["obj-mirrored"] = scene(shape("obj", mirror, bsdf("twosided", PAINTED, RED), filename="hill.obj"))
    scenes["ply"] = scene(shape("ply", tilt, PAINTED, filename="hill.ply", face_normals=True))
    scenes["serialized"] = scene(shape("serialized", tilt, PAINTED, filename="hills.serialized", shape_index=1))
    scenes["flip_normals"] = scene(shape("rectangle", tilt, bsdf("twosided", PAINTED, RED), flip_normals=True))
    parts = (
        shape("cube", placed('scale value="0.4"'), PAINTED),
        shape("sphere", placed('scale value="0.3"', 'translate y="0.7"'), RED),
    )
    copies = [
        shape("instance", '<ref id="pair"/>', placed(f'scale x="{x}"', f'translate x="{x * 0.7}"')) for x in (1, -1.2)
    ]
    scenes["shapegroup"] = scene(plugin("shape", "shapegroup", *parts, name="pair"), *copies)
    ink = plugin("medium", "homogeneous", albedo=(0.0, 0.0, 0.0), sigma_t=(0.1, 0.3, 0.6), scale=1.5)
    scenes["absorbing-medium"] = scene(shape("sphere", bsdf("dielectric"), interior=ink))
    return scenes


def medium_scenes() -> dict[str, str]:
    fog, haze = medium((0.1,) * 3, (1.5,) * 3, 0.6), medium((0.01,) * 3, (0.12,) * 3, 0.3)
    dye, milk = medium((0.1, 0.6, 1.5), (2.5, 1.2, 0.6), -0.3), medium((0.02, 0.05, 0.3), (4, 5, 6), 0.4)
    null, frosted = bsdf("null"), bsdf("roughdielectric", distribution="ggx", alpha=0.2)
    bulb = emitter("point", position='<point value="1.5,1.5,-1"/>', intensity=6.0)
    room = shape("cube", placed('scale value="6"'), null, interior=haze)
    inside = CAMERA.replace("</sensor>", '<ref id="haze"/></sensor>')
    core = shape("cube", placed('scale value="0.5"'), bsdf("dielectric", int_ior=1.3), interior=milk, exterior=dye)
    return {
        "medium-fog": scene(shape("sphere", null, interior=fog), bulb),
        "medium-one-bounce": scene(shape("sphere", null, interior=fog), bulb, depth=2),
        "medium-coloured": scene(shape("cube", placed(*TILT), null, interior=dye)),
        "medium-subsurface": scene(shape("sphere", frosted, interior=milk)),
        "medium-nested": scene(shape("sphere", null, interior=dye), core),
        "medium-camera": scene(room.replace("<medium ", '<medium id="haze" '), shape("sphere", RED), camera=inside),
    }


def emitter_scenes() -> dict[str, str]:
    dim, warm = emitter("constant", radiance=0.02), (30.0, 25.0, 20.0)
    beam = placed(looking("-1.5,3,2.5", "0,-0.3,0"))
    lights = {
        "area-textured": dim + shape("rectangle", placed(looking("-1.8,0.6,0.8")), emitter("area", radiance=PAINT)),
        "area-sphere": dim
        + shape("sphere", emitter("area", radiance=warm), center='<point value="-2,2,1"/>', radius=0.5),
        "point": dim + emitter("point", position='<point value="-1.5,2,2"/>', intensity=warm),
        "spot": dim + emitter("spot", beam, intensity=warm, cutoff_angle=30.0, beam_width=10.0),
        "directional": dim + emitter("directional", direction='<vector value="1,-2,-1"/>', irradiance=warm),
        "constant": emitter("constant", radiance=(0.5, 1.0, 1.5)),
        "envmap": emitter("envmap", placed('rotate x="0.28" y="0.96" angle="40"'), filename="sky.pfm", scale=0.5),
        "spectrum-emitted": emitter("constant", radiance='<spectrum value="400:0.5, 500:1.5, 600:1, 700:2"/>'),
    }
    return {name: ball(bsdf("diffuse", reflectance=0.7), lights=light) for name, light in lights.items()}


def other_scenes() -> dict[str, str]:
    eye = looking("0.6,1.6,4.4")
    checks = plugin("texture", "checkerboard", color0=(0.8, 0.1, 0.1), color1=PAINT, to_uv=UV_TURN)
    textures = {
        "checkerboard": checks,
        "bitmap": bitmap("paint.png", to_uv=UV_TURN),
        "bitmap-mirror": bitmap("paint.png", to_uv=UV_TURN, wrap_mode="mirror", filter_type="nearest"),
        "bitmap-clamp": bitmap("paint.png", to_uv=UV_TURN, wrap_mode="clamp", raw=True),
        "spectrum-reflected": '<spectrum value="400:0.1, 500:0.7, 600:0.4, 700:0.8"/>',
    }
    scenes = {name: cards(bsdf("twosided", bsdf("diffuse", reflectance=value))) for name, value in textures.items()}
    cameras = {
        "thinlens": plugin("sensor", "thinlens", placed(eye), FILM, aperture_radius=0.5, focus_distance=2.5),
        "orthographic": plugin("sensor", "orthographic", placed('scale x="1.6" y="1.3"', eye), FILM),
        "perspective-shifted": plugin(
            "sensor",
            "perspective",
            placed(eye),
            FILM,
            fov=45.0,
            fov_axis="diagonal",
            principal_point_offset_x=0.1,
            principal_point_offset_y=-0.15,
        ),
    }
    scenes |= {name: ball(PAINTED, camera=camera) for name, camera in cameras.items()}
    old = bsdf("plastic", diffuseReflectance=bitmap("paint.png", uscale=2.0, voffset=0.3), intIOR=1.8)
    scenes["version-0.6"] = scene(shape("sphere", old), version="0.6.0")
    return scenes


def write_images(folder: Path) -> None:
    v, u = np.mgrid[0:1:16j, 0:1:16j]
    height = 0.35 + 0.25 * np.sin(2 * np.pi * u) * np.cos(np.pi * v)
    normals = np.dstack([0.4 * u - 0.1, 0.3 * np.sin(4 * v), np.ones_like(u)])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    paint = 0.15 + 0.8 * np.dstack([u, v, (u < 0.3) & (v < 0.6)])
    for name, values in (("paint", paint), ("height", height), ("normals", (normals + 1) / 2)):
        Image.fromarray(np.round(255 * values).astype(np.uint8)).save(folder / f"{name}.png")
    v, u = np.mgrid[0:1:32j, 0:1:64j]
    sky = 0.2 + np.dstack([u, 1 - v, np.sin(3 * u) ** 2])
    sky[9, 40] = 2000  # A sun of one texel.
    (folder / "sky.pfm").write_bytes(b"PF\n64 32\n-1\n" + sky[::-1].astype("<f4").tobytes())


def write_meshes(folder: Path) -> None:
    n = 9
    v, u = (grid.ravel() for grid in np.mgrid[0 : 1 : n * 1j, 0 : 1 : n * 1j])
    uvs = np.c_[u, v]
    points = np.c_[2 * uvs - 1, 0.6 * np.sin(np.pi * u) * np.sin(np.pi * v)]
    cells = [y * n + x for y in range(n - 1) for x in range(n - 1)]
    faces = np.array([face for i in cells for face in ((i, i + 1, i + n + 1), (i, i + n + 1, i + n))])
    lines = [f"v {x} {y} {z}" for x, y, z in points] + [f"vt {s} {t}" for s, t in uvs]
    (folder / "hill.obj").write_text("\n".join(lines + [f"f {a}/{a} {b}/{b} {c}/{c}" for a, b, c in faces + 1]) + "\n")
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n"
    header += "".join(f"property float {name}\n" for name in "xyzuv")
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    body = np.c_[points, uvs].astype("<f4").tobytes() + b"".join(struct.pack("<B3i", 3, *face) for face in faces)
    (folder / "hill.ply").write_bytes(header.encode() + body)
    parts = []
    for size in (0.1, 1):
        start = struct.pack("<I5sQQ", 0x2002, b"hill", len(points), len(faces))
        arrays = (size * points).astype("<f8").tobytes() + uvs.astype("<f8").tobytes() + faces.astype("<u4").tobytes()
        parts.append(struct.pack("<HH", 0x041C, 4) + zlib.compress(start + arrays))
    (folder / "hills.serialized").write_bytes(b"".join(parts) + struct.pack("<QQI", 0, len(parts[0]), 2))


def write_scenes(folder: Path) -> dict[str, Path]:
    folder.mkdir(parents=True, exist_ok=True)
    write_images(folder)
    write_meshes(folder)
    scenes = bsdf_scenes() | shape_scenes() | medium_scenes() | emitter_scenes() | other_scenes()
    for name, text in scenes.items():
        (folder / f"{name}.xml").write_text(text)
    return {name: folder / f"{name}.xml" for name in scenes}
