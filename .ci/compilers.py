#!/usr/bin/env python3
"""Compiles each public header alone. Then compiles them all, with an engine that uses every macro, under each compiler.

usage: NEWEST-PREFIX
"""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ROOTS = [ROOT / "include", ROOT / "policies"]
WORK = ROOT / "build/compilers"
WARNINGS = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror".split()
COMPILED = "-DBRICKPROF_COMPILED=1"
# ggml.hpp needs the engine's own header, so its example builds it. What is in detail/ is compiled through the rest.
HEADERS = {str(path.relative_to(root)): root for root in ROOTS for path in sorted(root.rglob("*.h*"))
           if path.name != "ggml.hpp" and "detail" not in path.relative_to(root).parts}
OTHERS_MACROS = """#include <X11/Xlib.h>
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
"""
USE = """
namespace bp = brickprof;
inline constinit bp::profiler<bp::inference::bricks, bp::preset::verbose> prof;
inline constexpr auto qkv = bp::inference::BrickId::QkvProjection;
#include "../../tests/compile/engine.inc"
bool finish() { return prof.flush() && bp::save(bp::snapshot(prof), "profile.json"); }
"""


def write_source(name: str, headers: list[str], before: str = "") -> str:
    path = WORK / name
    path.write_text(before + "".join(f"#include <{header}>\n" for header in headers) + USE)
    return str(path)


def attempt(command: list[str], source: str = "") -> str | None:
    """What the command printed, or None if it failed."""
    result = subprocess.run(command, input=source, capture_output=True, text=True)
    if result.returncode != 0:
        print(" ".join(command), source, result.stderr[:20_000], sep="\n")
        return None
    return result.stdout


def compiles_alone(header: str) -> bool:
    """Header-only, a header parses the bodies of all that it includes. So that way is tried only where it differs
    from the library's way, and where a user can begin: at a public header of the reporting code."""
    includes = [f"-I{root}" for root in ROOTS[:ROOTS.index(HEADERS[header]) + 1]]
    command = ["clang++-14", "-std=c++20", *includes, "-fsyntax-only", "-xc++", "-"]
    source = f"#include <{header}>\n"
    reached = attempt([*command, COMPILED, "-MD", "-MF", "-"], source)
    if reached is None:
        return False
    return "detail/linkage.hpp" not in reached or attempt(command, source) is not None


def whole_programs(newest: Path) -> list[list[str]]:
    # count_new.hpp defines the global operator new, and off.h defines the macros again.
    public = [name for name in HEADERS if not name.endswith(("/count_new.hpp", "/off.h"))]
    reporting = ["brickprof/report.hpp", "brickprof/session.hpp"]
    variants = [["-std=c++20", write_source("everything.cpp", public)],
                ["-std=c++2b", write_source("among_macros.cpp", public, OTHERS_MACROS)],
                ["-std=c++20", "-fno-exceptions", "-fno-rtti", write_source("report.cpp", reporting)]]
    compilers = [["g++-12"], ["clang++-14"], ["clang++-19"],
                 [str(newest / "bin/x86_64-conda-linux-gnu-g++"), f"-isystem{newest / 'include'}",
                  f"-isystem{ROOT / 'build/from_debian'}"]]
    includes = [f"-I{root}" for root in ROOTS]
    commands = [[*compiler, *includes, *WARNINGS, "-fsyntax-only", *flags] for compiler in compilers for flags in variants]
    if shutil.which("nvcc"):
        commands.append(["nvcc", *includes, "-std=c++20", COMPILED, "-c", "-o", str(WORK / "nvcc.o"),
                         write_source("report.cu", reporting)])
    else:
        print("nvcc is not present")
    return commands


def main() -> int:
    WORK.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        whole = pool.map(attempt, whole_programs(Path(sys.argv[1])))
        alone = pool.map(compiles_alone, HEADERS)
        results = [*(output is not None for output in whole), *alone]
    print(f"compilers: {results.count(True)} passed, {results.count(False)} failed")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
