#!/usr/bin/env python3
"""Counts what a report costs for ten times as many workers, categories and tag keys. usage: COMMAND"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

LIMIT = 12
Json = dict[str, object]


def scope(name: str, thread: int, start: int, category: str = "") -> Json:
    return {"ph": "X", "name": name, "cat": category, "pid": 1, "tid": thread, "ts": start, "dur": 5}


def workers(count: int) -> Json:
    steps = [scope("ProfilerStep#1", 1, 0), scope("main", 1, 0)]
    return {"traceEvents": steps + [scope(f"task {at}", at + 2, 0) for at in range(count)]}


def categories(count: int) -> Json:
    return {"traceEvents": [scope(f"op {at}", 1, 10 * at, f"kind {at}") for at in range(count)]}


def tag_keys(count: int) -> Json:
    bricks = [{"name": f"op {at}", "count": 1, "total_ns": 5, "self_ns": 5} for at in range(count)]
    groups = [{"tags": {f"key {at}": "on"}, "bricks": [brick]} for at, brick in enumerate(bricks)]
    return {"schema": "brickprof-statistics", "schema_version": 1, "bricks": bricks, "tag_groups": groups}


def instructions(command: str, content: Json, flags: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input.json"
        path.write_text(json.dumps(content))
        counted = subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null",
                                  command, "report", str(path), *flags], capture_output=True, text=True, check=True)
    return int(re.findall(r"I\s+refs:\s+([\d,]+)", counted.stderr)[0].replace(",", ""))


def main() -> int:
    is_met = True
    print(f"Instructions for 8,000 over those for 800 (at most {LIMIT})")
    for make in workers, categories, tag_keys:
        for flags in ["--full"], ["--format", "json"], ["--format", "html"]:
            ratio = instructions(sys.argv[1], make(8000), flags) / instructions(sys.argv[1], make(800), flags)
            print(f"{make.__name__:12}{flags[-1]:8}{ratio:6.1f}{'' if ratio <= LIMIT else '  MISSED'}")
            is_met &= ratio <= LIMIT
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
