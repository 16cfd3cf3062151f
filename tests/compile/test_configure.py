"""What the CMake options and presets do to a build. usage: test_configure.py COMPILER"""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from compiler import COMPILER, ROOT


class Configure(unittest.TestCase):
    def configure(self, *options):
        """Returns each source's command, and the number of tests."""
        with tempfile.TemporaryDirectory() as folder:
            # Of the parts that take long to find, these cases need none.
            unneeded = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Catch2", "MPI", "llama")]
            subprocess.run(["cmake", "-S", ROOT, "-B", folder, f"-DCMAKE_CXX_COMPILER={COMPILER}", *unneeded,
                            "--no-warn-unused-cli", "-DBRICKPROF_BUILD_COMMAND=OFF", *options],
                           check=True, stdout=subprocess.DEVNULL)
            entries = json.loads(Path(folder, "compile_commands.json").read_text())
            tests = json.loads(subprocess.check_output(["ctest", "--show-only=json-v1"], cwd=folder))["tests"]
        return {str(Path(entry["file"]).relative_to(ROOT)): entry["command"].split() for entry in entries}, len(tests)

    def test_a_plain_build_without_testing(self):
        commands, tests = self.configure("-DBUILD_TESTING=OFF")
        self.assertEqual(tests, 0)
        self.assertEqual({source.split("/")[0] for source in commands}, {"examples", "src"})
        for source, command in commands.items():
            self.assertIn("-Wall", command, source)
            self.assertNotIn("-Werror", command, source)

    def test_the_developer_preset(self):
        commands, tests = self.configure("--preset=developer", "-DBRICKPROF_BUILD_TESTS=OFF")
        self.assertGreater(tests, 0, "the examples still run")
        for source, command in commands.items():
            self.assertIn("-Werror", command, source)
        self.assertNotIn("-DBRICKPROF_COMPILED=1", commands["examples/hello/hello.cpp"])
        self.assertIn("-DBRICKPROF_COMPILED=1", commands["examples/tour/tour.cpp"])


unittest.main()
