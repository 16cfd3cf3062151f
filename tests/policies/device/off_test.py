"""The device macros compile to nothing when off. usage: off_test.py COMPILER INCLUDE-FLAGS..."""

import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "compile"))
from compiler import ROOT, build

ENGINE = """
    namespace simulated { struct stream; }
    void enqueue(simulated::stream*, int, void* marks);
    void layers(simulated::stream* queue, int count) {
      for (int layer = 0; layer < count; ++layer) {
        BRICKPROF_DEVICE_SCOPE(prof, "RmsNorm", queue, brickprof::kernel({.stream = layer}));
        enqueue(queue, layer, nullptr);
        BRICKPROF_DEVICE_SCOPE_AS(op, prof, "LayerNorm", queue);
        enqueue(queue, count, BRICKPROF_DEVICE_MARKS(op));
      }
    }"""
BARE = "\n".join(line for line in ENGINE.splitlines() if "_SCOPE" not in line).replace(
    "BRICKPROF_DEVICE_MARKS(op)", "nullptr")


def with_profiler(option, storage):
    return f"""#include <brickprof/brickprof.hpp>
        #include <brickprof/policies/device/deferred.hpp>
        #include "{ROOT}/tests/policies/device/simulated.hpp"
        {storage} constinit brickprof::profiler<brickprof::inference::bricks, brickprof::{option},
                                                brickprof::device::deferred<simulated::timer>> prof;""" + ENGINE


with tempfile.TemporaryDirectory() as folder:
    def code(source):
        build("-O2", "-fno-exceptions", "-fno-rtti", "-c", "-o", f"{folder}/engine.o", source=source)
        return subprocess.check_output(["objdump", "-d", "-r", f"{folder}/engine.o"], text=True)

    expected = code(BARE)
    assert code(with_profiler("enabled<false>", "inline")) == expected
    assert code(with_profiler('without<"norm">', "extern")) == expected
    assert code(f'#include "{ROOT}/include/brickprof/off.h"' + ENGINE) == expected
    assert code(with_profiler("enabled<true>", "inline")) != expected
