"""On bare metal the headers leave POSIX's names to the firmware. usage: names_test.py BOOST-FOLDER"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

if shutil.which("arm-none-eabi-g++") is None:
    print("SKIPPED: run scripts/install embedded")
    sys.exit(77)

ROOT = Path(__file__).resolve().parents[2]
POLICIES = ROOT / "policies"
HEADERS = ["brickprof/brickprof.hpp", "brickprof/global.hpp", "brickprof/flush.hpp", "brickprof/adapters/tflite_micro.hpp",
           *(path.relative_to(POLICIES) for path in sorted(POLICIES.glob("brickprof/policies/*/*.hpp"))
             if path.parent.name != "device")]
FIRMWARE = "".join(f"#include <{header}>\n" for header in HEADERS) + """
    extern "C" void sleep(int milliseconds);
    bool alarm, pause, link, sync;
    int read;
    bool greet() { return static_cast<bool>(brickprof::standard_error::write("hello")); }"""

with tempfile.TemporaryDirectory() as folder:
    # Boost lies beside the host's C library, whose headers the cross compiler must not see.
    Path(folder, "boost").symlink_to(Path(sys.argv[1], "boost"))
    subprocess.run(["arm-none-eabi-g++", "-std=c++20", "-mcpu=cortex-m4", "-mthumb", "-fno-exceptions", "-fno-rtti",
                    f"-I{ROOT / 'include'}", f"-I{POLICIES}", f"-isystem{folder}", "-MD", "-MF", "headers.txt",
                    "-c", "-o", "firmware.o", "-xc++", "-"], input=FIRMWARE, text=True, cwd=folder, check=True)
    assert "unistd.h" not in Path(folder, "headers.txt").read_text()
    needed = subprocess.check_output(["arm-none-eabi-nm", "-uj", "firmware.o"], text=True, cwd=folder).split()
    assert "write" in needed, needed
