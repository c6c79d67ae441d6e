"""Runs the program that $TALBOT names, in a scratch folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from images import read_pfm

TALBOT = os.environ["TALBOT"]
SMALL = ["--device", "cpu", "--size", "32x24", "--samples", "4"]


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def talbot(self, *words, status=0, **settings):
        run = subprocess.run(
            [TALBOT, *words], cwd=self.folder, capture_output=True, errors="replace", timeout=120, **settings
        )
        self.assertEqual(run.returncode, status, f"{words}: {run.stderr}")
        return run

    def refused(self, status, message, *words, **settings):
        before = self.files()
        run = self.talbot(*words, status=status, **settings)
        self.assertIn(message, run.stderr)
        self.assertEqual(len(run.stderr.splitlines()), 1, run.stderr)
        self.assertEqual(self.files(), before)

    def render(self, scene, options=""):
        """Gives the linear picture, and leaves out.png and self.report."""
        outputs = ["-o", "out.pfm", "-o", "out.png", "--report", "report.json"]
        self.talbot("render", scene, *SMALL, *outputs, *options.split())
        self.report = json.loads((self.folder / "report.json").read_text())
        return read_pfm(self.folder / "out.pfm")

    def layer(self, name):
        return read_pfm(self.folder / f"out-{name}.pfm")

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def scene(self, **members):
        return self.write("scene.json", json.dumps({"talbot": 1, **members}))

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}
