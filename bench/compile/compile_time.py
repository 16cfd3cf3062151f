"""The compile time of a file that reports, over that of the first release's hello. usage: COMPILER [ROUNDS]"""

import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent.parent
RELEASE = "316c195"
HELLO = "examples/hello/hello.cpp"


class Row(NamedTuple):
    name: str
    source: str
    compiled: bool
    limit: float


ROWS = [
    Row("hello, with brickprof::compiled", HELLO, True, 0.12),
    Row("a profiler of one's own, a session and save, the same", "bench/compile/own_profiler.cpp", True, 0.20),
    Row("hello, header-only", HELLO, False, 1.0),
]


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compile_seconds(compiler: str, tree: Path, source: str, compiled: bool, output: Path) -> float:
    """The compiler's processor time."""
    before = children_seconds()
    subprocess.run([compiler, "-std=c++20", "-O2", "-Iinclude", "-Ipolicies", f"-DBRICKPROF_COMPILED={compiled:d}",
                    "-c", source, "-o", output], cwd=tree, check=True)
    return children_seconds() - before


def unpack_release(folder: Path) -> None:
    archive = subprocess.run(["git", "archive", RELEASE, "include", "policies", HELLO], cwd=ROOT, stdout=subprocess.PIPE)
    if archive.returncode != 0:
        sys.exit(f"compile_time: this needs a git checkout whose history has {RELEASE}")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)


def main(compiler: str, rounds: int) -> int:
    released: list[float] = []
    seconds: dict[Row, list[float]] = {row: [] for row in ROWS}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        unpack_release(folder)
        for _ in range(rounds):
            released.append(compile_seconds(compiler, folder, HELLO, False, folder / "out.o"))
            for row in ROWS:
                seconds[row].append(compile_seconds(compiler, ROOT, row.source, row.compiled, folder / "out.o"))

    print(f"{RELEASE}'s hello takes {statistics.median(released):.1f} s. Medians of {rounds} rounds:")
    print(f"{'':<54} seconds   ratio   limit         range of the ratio")
    missed = False
    for row in ROWS:
        ratios = [ours / theirs for ours, theirs in zip(seconds[row], released)]
        ratio = statistics.median(ratios)
        missed |= ratio > row.limit
        print(f"{row.name:<54} {statistics.median(seconds[row]):7.1f} {ratio:7.3f} {row.limit:7.2f} "
              f"{'MISSED' if ratio > row.limit else 'ok':<7} {min(ratios):.3f} to {max(ratios):.3f}")
    return int(missed)


if len(sys.argv) not in (2, 3) or not all(word.isdecimal() and int(word) > 0 for word in sys.argv[2:]):
    sys.exit(__doc__)
sys.exit(main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 3))
