"""The device policies where their headers, or the vendor's, are missing. usage: headers_test.py COMPILER INCLUDE-FLAGS..."""

import re
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "compile"))
from compiler import INCLUDES, build, run

VENDORS = {"CL", "cuda_runtime_api.h"}
FOLDER = tempfile.TemporaryDirectory()


def without_vendors():
    """Flags that put copies of the compiler's own folders, less the vendors' headers, in their place."""
    listing = run("-E", "-v", source="").stderr.split("#include <...> search starts here:\n")[1].split("End of")[0]
    flags = ["-nostdinc"]
    for number, folder in enumerate(Path(line.strip()) for line in listing.splitlines()):
        if any((folder / name).exists() for name in VENDORS):
            INCLUDES[:] = [flag for flag in INCLUDES if flag != f"-I{folder}"]
            copy = Path(FOLDER.name) / str(number)
            copy.mkdir()
            for entry in folder.iterdir():
                if entry.name not in VENDORS:
                    (copy / entry.name).symlink_to(entry)
            folder = copy
        if f"-I{folder}" not in INCLUDES:
            flags += ["-isystem", folder]
    return flags


FLAGS = ["-fsyntax-only", *without_vendors()]


def program(includes, body):
    return "".join(f"#include <brickprof/{name}.hpp>\n" for name in ["brickprof", *includes]) + """
        namespace bp = brickprof;
        inline constinit bp::profiler<bp::inference::bricks, bp::device::cuda<>> cuda;
        inline constinit bp::profiler<bp::inference::bricks, bp::device::opencl<bp::device::resolve::at_once>> opencl;
        """ + f"void use() {{ {body} }}"


class MissingHeaders(unittest.TestCase):
    def test_the_host_is_timed_without_them(self):
        for includes in [], ["policies/device/cuda", "policies/device/opencl"]:
            build(*FLAGS, source=program(includes, """BRICKPROF_SCOPE(cuda, "Norm"); BRICKPROF_SCOPE(opencl, "Norm");
                                                      decltype(cuda) local; local.reset();"""))

    def test_any_other_use_gives_one_error(self):
        for includes, body in [([], "cuda.step();"),
                               (["policies/device/cuda"], 'BRICKPROF_DEVICE_SCOPE(cuda, "Gemm", nullptr); cuda.step();'),
                               (["policies/device/opencl"], 'BRICKPROF_DEVICE_SCOPE(opencl, "Gemm", nullptr);')]:
            with self.subTest(body):
                errors = re.findall(r"\berror: .*", run(*FLAGS, source=program(includes, body)).stderr)
                self.assertEqual(len(errors), 1, errors)
                self.assertIn("this use of a device policy needs #include", errors[0])


unittest.main()
