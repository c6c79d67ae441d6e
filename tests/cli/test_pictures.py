"""Cameras, skies, exposure, AOVs and denoising, judged by the pictures."""

import json
import math
import os
import random
import struct

from harness import SMALL, Case
from images import exr_channels, read_pfm, read_png

CUBE = """v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1
f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n"""
AHEAD = {"position": [0, 0, 0], "target": [0, 0, -1], "fov": 60}


def covered(depth):
    """The box of the pixels that see a surface."""
    hits = [(x, y) for y in range(depth.height) for x in range(depth.width) if depth.at(x, y)[0]]
    return [function(hit[axis] for hit in hits) for function in (min, max) for axis in (0, 1)]


class Cameras(Case):
    def test_a_bare_model_fills_the_frame_at_any_size_and_place(self):
        self.write("cube.obj", CUBE)
        for scale, size in (1e-3, "64x32"), (1e3, "32x64"):
            scene = self.scene(objects=[{"file": "cube.obj", "scale": scale, "position": [50 * scale, 0, 0]}])
            picture = self.render(scene, f"--size {size} --aov depth")
            left, top, right, bottom = covered(self.layer("depth"))
            self.assertTrue(left > 0 and top > 0 and right < picture.width - 1 and bottom < picture.height - 1)
            self.assertGreater(max(right - left, bottom - top), 22)
            self.assertGreater(picture.at(picture.width // 2, picture.height // 2)[1], 0.1)

    def test_projections_put_a_point_where_their_formula_says(self):
        scene = self.scene(objects=[{"shape": "sphere", "scale": 0.06, "position": [1, 0.5, -4]}])
        focal = 32 / math.tan(math.radians(30))
        for options, x, y in [
            ("--fov 60", 31.5 + focal / 4, 31.5 - focal / 8),
            ("--ortho 4", 47.5, 23.5),
            ("--intrinsics 80,40,10,50", 30, 45),
            ("--intrinsics 80,40,10,50,2.56,0,0,0", 34, 44),
            ("--ortho 4 --up 1,0,0", 23.5, 15.5),
        ]:
            self.render(scene, f"--size 64x64 --aov depth --eye 0,0,0 --target 0,0,-1 {options}")
            left, top, right, bottom = covered(self.layer("depth"))
            self.assertLess(math.dist(((left + right) / 2, (top + bottom) / 2), (x, y)), 0.8, options)

    def test_moving_a_left_handed_camera_does_not_mirror_the_picture(self):
        text = 'LookAt 0 0 5 0 0 0 0 1 0 Camera "perspective" WorldBegin Translate 3 0 0 Shape "sphere"'
        boxes = []
        for options in "", "--eye 0,0,5 --target 0,0,0":
            self.render(self.write("a.pbrt", text), f"--aov depth {options}")
            boxes.append(covered(self.layer("depth")))
        self.assertEqual(boxes[0], boxes[1])

    def test_a_camera_is_picked_by_name_or_number(self):
        cameras = [{"position": [0, 0, distance], "name": name} for distance, name in ((5, "near"), (9, "far"))]
        scene = self.scene(objects=[{"shape": "cube"}], camera=cameras)
        for options, depth in ("", 4), ("--camera far", 8), ("--camera 1", 8), ("--eye 0,0,3", 2):
            self.render(scene, f"--aov depth {options}")
            self.assertAlmostEqual(self.layer("depth").at(16, 12)[0], depth, delta=0.01)
        self.refused(2, "0 near, 1 far", "render", scene, "--camera", "side")


class Lighting(Case):
    def has_studio(self, scene, options=""):
        return self.render(scene, options).at(0, 0)[0] > 0

    def glowing_patch(self, emission, corners):
        self.write("a.mtl", f"newmtl body\nKd 0.7 0.7 0.7\nnewmtl glow\nKe {emission} {emission} {emission}\n")
        patch = "".join(f"v {x} {y} {z}\n" for x, y, z in corners)
        return self.write("a.obj", f"mtllib a.mtl\nusemtl body\n{CUBE}usemtl glow\n{patch}f -3 -2 -1\n")

    def test_a_lamp_lights_its_room_alone_but_a_glowing_detail_does_not(self):
        facing_down = [(0, 0.99, 0), (0.3, 0.99, 0), (0, 0.99, 0.3)]
        facing_out = [(0, 0, 1.01), (0.3, 0, 1.01), (0, 0.3, 1.01)]
        self.assertFalse(self.has_studio(self.glowing_patch(0.001, facing_down)))
        self.assertFalse(self.has_studio(self.glowing_patch(500, facing_out)))
        self.assertTrue(self.has_studio(self.glowing_patch(1, [(-1, -1, 1.01), (1, -1, 1.01), (0, 1, 1.01)])))
        self.assertTrue(self.has_studio(self.glowing_patch(5, facing_out)))
        self.assertIn("--env none", self.report["warnings"][-1])
        self.assertFalse(self.has_studio("a.obj", "--env none"))

    def test_a_punctual_light_gets_the_studio_only_for_a_bare_metal_model(self):
        (self.folder / "a.bin").write_bytes(struct.pack("9f", -1, -1, 0, 1, -1, 0, 0, 1, 0))
        for metallic, nodes, expected in (1, [0, 1], True), (0, [0, 1], False), (1, [0, 1, 2], False):
            model = {
                "asset": {"version": "2.0"},
                "extensions": {"KHR_lights_punctual": {"lights": [{"type": "directional"}]}},
                "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
                "scenes": [{"nodes": nodes}],
                "nodes": [
                    {"mesh": 0},
                    {"extensions": {"KHR_lights_punctual": {"light": 0}}},
                    {"camera": 0, "translation": [0, 0, 5]},
                ],
                "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
                "materials": [{"pbrMetallicRoughness": {"metallicFactor": metallic}}],
                "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
                "bufferViews": [{"buffer": 0, "byteLength": 36}],
                "buffers": [{"uri": "a.bin", "byteLength": 36}],
            }
            self.assertEqual(self.has_studio(self.write("a.gltf", json.dumps(model))), expected)

    def test_a_sky_image_has_x_in_its_middle_and_keeps_its_sun(self):
        texels = [3e5 if x in (7, 8) else 1 for _ in range(2) for x in range(16)]
        (self.folder / "sky.pfm").write_bytes(b"Pf\n16 2\n-1\n" + struct.pack("32f", *texels))
        for options, radiance in [
            ("--target 1,0,0", 3e5),
            ("--target 0,0,-1", 1),
            ("--target 0,0,-1 --env-rotation 90 --env-strength 2", 6e5),
        ]:
            picture = self.render(self.scene(camera=AHEAD), f"--env sky.pfm --fov 2 {options}")
            self.assertAlmostEqual(picture.mean() / radiance, 1, delta=1e-3)

    def test_the_png_is_well_exposed_and_the_linear_file_is_raw(self):
        for lux in 1e-4, 2, 1e5:
            wall = {"shape": "rectangle", "position": [0, 0, -1], "material": {"model": "diffuse", "color": 0.5}}
            scene = self.scene(
                objects=[wall],
                camera=AHEAD,
                lights=[{"type": "sun", "direction": [0, 0, -1], "intensity": lux, "angular_diameter": 0}],
            )
            self.assertAlmostEqual(self.render(scene).mean() / lux, 0.5 / math.pi, delta=1e-4)
            self.assertTrue(100 < read_png(self.folder / "out.png").mean() < 180)
            self.assertEqual(self.report["display"]["exposure"] == 0, lux == 2)
        self.render(scene, f"--tonemap srgb --exposure {math.log2(0.216 * math.pi / 0.5e5)}")
        self.assertEqual(read_png(self.folder / "out.png").mean(), 128)


class Daylight(Case):
    def test_the_sun_is_where_it_is_asked_for_and_goes_with_its_sky(self):
        scene = self.scene(camera=AHEAD, sky={"daylight": {"elevation": 45, "azimuth": 90}})
        for options, sees_sun in [
            ("--target 1,1,0", True),
            ("--target 0,1,-1 --env-rotation 90", True),
            ("--target 1,1,0 --env 1,1,1", False),
            ("--target 1,1,0 --sun 45,180", False),
            ("--target 0,1,1 --sun 45,180", True),
        ]:
            self.assertEqual(self.render(scene, f"--fov 0.2 {options}").mean() > 1e8, sees_sun, options)

    def test_the_ocean_moves_with_time(self):
        sea = {"ocean": {"resolution": 16}, "time": 2}
        scene, depths = self.scene(objects=[sea], camera={"position": [0, 9, 9]}), []
        for options in "", "--at 2", "--at 3":
            self.render(scene, f"--aov depth --bounces 0 {options}")
            depths.append(self.layer("depth"))
        self.assertTrue(depths[0] == depths[1] != depths[2])


class Media(Case):
    def test_a_deep_body_shows_the_colour_that_it_was_given(self):
        """Looks at a ball, which weighs all angles as an albedo does, under a white sky."""
        color = [0.8, 0.5, 0.15]
        for surface, g, reflected in ({"opacity": 0}, 0, 0), ({"opacity": 0}, 0.6, 0), ({"model": "glass"}, 0, 0.0918):
            ball = {"shape": "sphere", "material": {**surface, "interior": {"color": color, "radius": 0.002, "g": g}}}
            scene = self.scene(objects=[ball], camera={"position": [0, 0, 3], "ortho": 2}, sky={"color": 1})
            picture = self.render(scene, "--size 32x32 --samples 24 --filter box")
            self.assertGreater(self.report["volume_scattering_events"], 0)
            for channel, wanted in enumerate(color):
                albedo = 1 - (1 - sum(picture.values[channel::3]) / 32**2) / (math.pi / 4)
                self.assertAlmostEqual(albedo, reflected + (1 - reflected) * wanted, delta=0.02, msg=(surface, g))
        self.render("cornell-box")
        self.assertNotIn("volume_scattering_events", self.report)


class Outputs(Case):
    def test_the_parts_add_up_and_change_nothing(self):
        plain = self.render("cornell-box", "-D tall=mirror")
        picture = self.render("cornell-box", "-D tall=mirror --aov emission,diffuse,specular")
        parts = [self.layer(name) for name in ("emission", "diffuse", "specular")]
        self.assertTrue(all(part.mean() > 0 for part in parts))
        for alone, whole, *shares in zip(plain.values, picture.values, *(part.values for part in parts), strict=True):
            self.assertAlmostEqual(whole, sum(shares), delta=1e-5 * whole)
            self.assertAlmostEqual(whole, alone, delta=1e-5 * whole)

    def test_a_crop_is_a_part_of_the_whole(self):
        whole, part = self.render("cornell-box"), self.render("cornell-box", "--crop 10,5,13,7")
        self.assertEqual((part.width, part.height, part.at(2, 1)), (3, 2, whole.at(12, 6)))

    def test_no_depth_or_id_floats_between_two_surfaces(self):
        near = {"shape": "rectangle", "position": [1, 0, -1], "rotation": [0, 0, 20]}
        far = {"shape": "rectangle", "position": [0, 0, -10], "scale": 9}
        self.render(self.scene(objects=[near, far], camera=AHEAD), "--ortho 1 --aov depth,id")
        pairs = zip(self.layer("depth").values, self.layer("id").values, strict=True)
        self.assertEqual({(round(depth, 3), label) for depth, label in pairs}, {(1, 1), (10, 2)})

    def test_a_transparent_edge_has_no_fringe(self):
        disc = {"shape": "disk", "position": [0, 0, -3], "material": {"model": "diffuse", "color": 0, "emission": 1}}
        self.render(self.scene(objects=[disc], camera=AHEAD, sky={"color": [1, 0, 0]}), "--transparent --samples 16")
        png = read_png(self.folder / "out.png")
        pixels = [png.at(x, y) for y in range(png.height) for x in range(png.width)]
        self.assertGreater(len({pixel[3] for pixel in pixels}), 5)
        self.assertEqual({tuple(pixel[:3]) for pixel in pixels if pixel[3]}, {(255, 255, 255)})

    def test_the_built_in_scenes_render(self):
        self.write("cube.obj", CUBE)
        names = self.talbot("--help").stdout.split("Built-in scenes:")[1].splitlines()[0].split()
        self.assertIn("demo", names)
        for name in names:
            mesh = "-D dragon=cube.obj" if "dragon" in name else "-D model=cube.obj" if name == "showcase" else ""
            self.render(name, mesh)
            self.assertTrue(20 < read_png(self.folder / "out.png").mean() < 200, name)
            self.assertEqual((self.report["non_finite_samples"], self.report["warnings"]), (0, []), name)


class Denoising(Case):
    def test_a_missing_denoiser_is_reported_before_loading(self):
        environment = {**os.environ, "TALBOT_OIDN": str(self.folder / "absent.so")}
        self.refused(1, "Open Image Denoise", "render", "absent.obj", "--denoise", env=environment)

    def need_denoiser(self):
        if not json.loads(self.talbot("devices", "--json").stdout)["denoiser"]:
            self.skipTest("Open Image Denoise is not installed")

    def test_one_infinite_pixel_does_not_spoil_the_picture(self):
        self.need_denoiser()
        generator = random.Random(1)
        noisy = [generator.uniform(4, 6) for _ in range(64 * 64)]
        noisy[2080], noisy[700] = math.inf, math.nan
        (self.folder / "a.pfm").write_bytes(b"Pf\n64 64\n-1\n" + struct.pack("4096f", *noisy))
        self.assertIn("no albedo", self.talbot("denoise", "a.pfm", "-o", "b.pfm").stderr)
        values = read_pfm(self.folder / "b.pfm").values
        self.assertLess(sum((value - 5) ** 2 for value in values) / len(values), 1 / 30)  # It was 1/3.

    def test_denoising_removes_noise_and_keeps_the_raw_estimate(self):
        self.need_denoiser()
        view = "--size 64x64 --eye 0,0.6,2.5 --fov 30 --aperture 0.05 --samples"
        reference, raw = self.render("cornell-box", f"{view} 128"), self.render("cornell-box", f"{view} 4")
        self.assertEqual(self.render("cornell-box", f"{view} 4 --denoise -o a.exr"), raw)
        self.assertEqual(set(exr_channels(self.folder / "a.exr")), {*"RGBA", *(f"denoised.{c}" for c in "RGBA")})
        denoised = self.layer("denoised")
        self.assertLess(math.dist(denoised.values, reference.values), math.dist(raw.values, reference.values) / 2)

        self.talbot("render", "cornell-box", *SMALL, *view.split(), "4", "--aov", "albedo,normal", "-o", "b.exr")
        self.talbot("denoise", "b.exr", "-o", "b.pfm")
        self.assertEqual(read_pfm(self.folder / "b.pfm"), denoised)
