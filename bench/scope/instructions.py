"""Counts each row's instructions under callgrind, and fails if one is over its limit. usage: COMPILER [FLAG...]"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
COMMAND = [*sys.argv[1:], "-std=c++20", "-O2", f"-I{ROOT / 'include'}", f"-I{ROOT / 'policies'}"]
FEW, MANY = 102_400, 409_600
IN_A_LIBRARY = 120


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


def per_loop(program: Path, row: str) -> float:
    """The difference of two runs, which leaves out starting up."""
    def total(loops: int) -> int:
        log = output_of("valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null", program, "run", row, str(loops))
        return int(re.findall(r"Collected : (\d+)", log)[0])
    return (total(MANY) - total(FEW)) / (MANY - FEW)


def main() -> int:
    if not (shutil.which("valgrind") and shutil.which(sys.argv[1])):
        print(f"SKIPPED: it needs {sys.argv[1]} and valgrind; run scripts/install valgrind")
        return 77
    with tempfile.TemporaryDirectory() as name:
        driver, program, library, user = (Path(name) / part for part in ("driver.o", "program", "librows.so", "user"))
        for arguments in (["-c", HERE / "scope.cpp", "-o", driver], [driver, HERE / "rows.cpp", "-o", program],
                          ["-fPIC", "-shared", HERE / "rows.cpp", "-o", library], [driver, library, "-o", user]):
            subprocess.run([*COMMAND, *map(str, arguments)], check=True)
        empty = per_loop(program, "empty")
        listed = [line.split() for line in output_of(program, "list").splitlines()[2:]]
        rows = [(row, per_loop(program, row) - empty, int(limit)) for row, limit in listed]
        rows.append(("totals, in a -fPIC library", per_loop(user, "totals") - empty, IN_A_LIBRARY))
    missed = 0
    for row, count, limit in rows:
        over = 0 < limit < round(count)
        missed += over
        print(f"{row:<28} {count:7.1f}", f"{limit:5} {'MISSED' if over else 'ok'}" if limit else "")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
