"""Usage, exit statuses, and the care taken of files."""

import json
import os
import re
import resource
import signal
import subprocess
from pathlib import Path

from harness import SMALL, TALBOT, Case
from images import exr_channels, read_pfm

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


class Usage(Case):
    def test_bad_usage_is_refused_before_loading(self):
        for options, message in {
            "--sample 4": "no option --sample",
            "--samples 0": '"0"',
            "--samples 4x": '"4x"',
            "--samples": "needs a value",
            "-o --quiet": "needs a value",
            "--size 64": "WxH",
            "--size 70000x1": "65536",
            "--size 8x8 --crop 0,0,9,8": "outside",
            "--time nan": '"nan"',
            "--seed -1": '"-1"',
            "--aov depth,caustics": "specular",
            "--eye 1,2": "X,Y,Z",
            "--eye 1,2,3 --target 1,2,3": "must differ",
            "--sun 91,0": "elevation",
            "--sun 30,0 --env none": "exclude",
            "--turbidity 3": "needs a sun",
            "--fov 180": "below 180",
            "--fov 30 --ortho 2": "exclude",
            "--unbiased --clamp 5": "biased",
            "--device gpu:N": "gpu:N",
            "-o a.jpg": ".png, .exr or .pfm",
            "-o a.png -o ./a.png": "two outputs",
            "-o a.png --aov id -o a-id.png": "two outputs",
            "-D size": "NAME=VALUE",
            "second.obj": "too many",
        }.items():
            with self.subTest(options):
                self.refused(2, message, "render", "absent.obj", *options.split())
        self.refused(2, "SCENE is missing", "render")
        self.refused(2, "no command", "draw")

    def test_bad_input_gets_one_line(self):
        self.refused(1, "absent.obj: cannot read it", "render", "absent.obj")
        self.refused(1, "bad.json:2:", "info", self.write("bad.json", '{"talbot": 1,\n]'))
        self.refused(1, "absent.hdr", "render", "cornell-box", *SMALL, "--env", "absent.hdr")
        self.refused(1, "no gpu:31", "render", "cornell-box", "--device", "gpu:31")
        self.refused(1, "no/a.png: cannot write it", "render", "absent.obj", "-o", "no/a.png")

    def test_the_manual_has_every_option(self):
        manual = (Path(__file__).parents[2] / "docs/command-line.md").read_text()
        for command in "render", "info", "denoise", "devices":
            options = re.findall(r"^  (-[-\w]+)", self.talbot(command, "--help").stdout, re.MULTILINE)
            self.assertTrue(options)
            self.assertEqual([name for name in options if not re.search(f"`{name}[ `]", manual)], [])
        self.assertRegex(self.talbot("--version").stdout, r"^talbot \d+\.\d+\.\d+\n$")

    def test_info_and_devices(self):
        self.assertEqual(json.loads(self.talbot("info", "cornell-box", "--json").stdout)["triangles"], 36)
        self.assertRegex(self.talbot("info", "cornell-box").stdout, r"triangles +36\n")
        self.assertRegex(self.talbot("devices").stdout, r"^cpu +\d+ threads")

    def test_an_option_overrides_the_scene_and_the_scene_the_default(self):
        scene = self.scene(sky={}, render={"size": [6, 4], "samples": 3, "bounces": 2})

        def report(*options):
            words = "render", scene, "--device=cpu", "--quiet", "-oa.pfm", "--report", "/dev/stdout", *options
            run = self.talbot(*words)
            self.assertEqual(run.stderr, "")
            found = json.loads(run.stdout)
            return [found[key] for key in ("width", "samples_per_pixel", "bounces", "biased_by")]

        self.assertEqual(report(), [6, 3, 2, []])
        self.assertEqual(report("--size=8x2", "--samples=5", "--bounces=0", "--clamp=2"), [8, 5, 0, ["clamp"]])
        self.assertGreater(report("--time", "0.2")[1], 3)

    def test_the_report_is_complete_whatever_the_scene_is_called(self):
        self.render(self.write(os.fsdecode(b'a "b\xe9\\.obj'), TRIANGLE), "--seed 9223372036854775807")
        keys = """device integrator width height seed samples_per_pixel triangles rays load_seconds build_seconds
            device_setup_seconds training_seconds trace_and_training_seconds peak_memory_bytes non_finite_samples
            estimated_relative_error biased_by warnings"""
        self.assertEqual([key for key in keys.split() if self.report.get(key) is None], [])
        self.assertEqual((self.report["scene"], self.report["seed"]), ('a "b?\\.obj', 2**63 - 1))

    def test_tracing_a_pixel_prints_and_writes_nothing(self):
        self.assertIn("MIS weight", self.talbot("render", "cornell-box", *SMALL, "--trace-pixel", "16,12").stdout)
        self.assertEqual(self.files(), {})
        self.refused(2, "outside", "render", "cornell-box", *SMALL, "--trace-pixel", "32,0")


class Files(Case):
    def test_default_names_are_numbered(self):
        self.write("my.model.obj", TRIANGLE)
        self.write("my.model-2-depth.png", "mine")
        self.talbot("render", "my.model.obj", *SMALL)
        self.talbot("render", "my.model.obj", *SMALL, "--aov", "depth")
        endings = [".obj", ".png", ".exr", "-2-depth.png", "-3.png", "-3.exr", "-3-depth.png"]
        self.assertEqual(set(self.files()), {"my.model" + ending for ending in endings})

    def test_no_input_is_overwritten(self):
        self.talbot("render", "cornell-box", *SMALL, "-o", "wood-albedo.png", "-o", "sky.pfm")
        (self.folder / "link.png").symlink_to("wood-albedo.png")
        scene = self.scene(materials={"a": {"color": {"image": "wood-albedo.png"}}})
        for options in "-o link.png", "-o wood.png --aov albedo", "--report scene.json", "--env sky.pfm -o ./sky.pfm":
            self.refused(1, "will not overwrite", "render", scene, *SMALL, *options.split())
        self.refused(1, "will not overwrite", "denoise", "sky.pfm", "-o", "sky.pfm")

    def test_a_full_disk_keeps_the_old_file_and_the_other_outputs(self):
        self.write("a.pfm", "old")

        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        self.talbot("render", "cornell-box", *SMALL, "-o", "a.pfm", "-o", "a.png", status=1, preexec_fn=limit)
        self.assertEqual((set(self.files()), self.files()["a.pfm"]), ({"a.pfm", "a.png"}, b"old"))

    def test_a_report_to_standard_output_is_appended_to_a_log(self):
        with (self.folder / self.write("log", "earlier\n")).open("a") as log:
            words = [TALBOT, "render", "cornell-box", *SMALL, "--quiet", "--report", "/dev/stdout"]
            subprocess.run(words, cwd=self.folder, stdout=log, check=True)
        self.assertTrue(self.files()["log"].startswith(b"earlier\n{"))

    def test_exr_layers_are_floats_with_names_that_viewers_group(self):
        layers = {"albedo": "RGB", "normal": "XYZ", "depth": "Z", "id": "Y", "samples": "Y", "variance": "RGB"}
        self.talbot("render", "cornell-box", *SMALL, "-o", "a.EXR", "--aov", ",".join(layers))
        names = [*"RGBA", *(f"{layer}.{letter}" for layer, letters in layers.items() for letter in letters)]
        self.assertEqual(exr_channels(self.folder / "a.EXR"), dict.fromkeys(names, 2))

    def test_an_interrupt_writes_the_image_so_far(self):
        words = [TALBOT, "render", "cornell-box", *SMALL, "--samples", "2000000000", "-o", "a.pfm"]
        terminal, its_end = os.openpty()
        with subprocess.Popen(words, cwd=self.folder, stderr=its_end) as process:
            os.close(its_end)
            self.assertIn(b"%", os.read(terminal, 1000))
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(60), 130)
        os.close(terminal)
        self.assertAlmostEqual(
            read_pfm(self.folder / "a.pfm").mean() / self.render("cornell-box", "--samples 64").mean(), 1, delta=0.3
        )
