"""Runs hostile.cpp under a comma locale, with a full disk, a missing folder, a closed pipe and a fork."""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = os.path.abspath(sys.argv.pop(1))
FILES = ["out.txt", "out.json", "out.csv", "out.trace.json"]
csv.field_size_limit(1 << 24)


def strict_json(path):
    def refuse(word):
        raise ValueError(word)
    return json.loads(path.read_bytes().decode("utf-8"), parse_constant=refuse)


class Hostile(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_program(self, arguments, locale="C", **options):
        environment = os.environ | {"LC_ALL": locale, "LOCPATH": str(self.folder)}
        return subprocess.run([PROGRAM, *arguments], cwd=self.folder, env=environment, capture_output=True,
                              text=True, timeout=120, **options)

    def test_any_bytes_give_valid_files(self):
        self.assertEqual(self.run_program(FILES).returncode, 0)
        statistics = strict_json(self.folder / "out.json")
        bricks = {brick["name"]: brick for brick in statistics["bricks"]}
        events = strict_json(self.folder / "out.trace.json")["traceEvents"]
        for name in ['quote" back\\slash, comma', "nul\0 bell\a esc\x1b[2J\r\n", "m" * 2**20]:
            self.assertEqual(bricks[name]["total_ns"], 1234500)
            self.assertEqual([round(event["dur"], 3) for event in events if event["name"] == name], [1234.5])
        self.assertEqual(bricks["stepped back"]["total_ns"], 0)
        self.assertEqual(bricks["empty copy"]["device"]["count"], 1)
        self.assertEqual(sum(loss["count"] for loss in statistics["losses"]), 2)

        with open(self.folder / "out.csv", newline="", encoding="utf-8") as file:
            rows = list(csv.reader(file, strict=True))
        self.assertEqual({len(row) for row in rows}, {len(rows[0])})
        self.assertFalse([cell for row in rows for cell in row if cell.startswith("=") or cell in ("nan", "inf")])

        text = (self.folder / "out.txt").read_bytes().decode("utf-8")
        self.assertLessEqual(max(map(len, text.split("\n"))), 100)
        self.assertIsNone(re.search(r"[\x00-\x09\x0b-\x1f]|\bnan\b|\binf\b", text))

    def test_a_comma_locale_changes_nothing(self):
        def contents():
            # The process id is the one thing that differs.
            return [re.sub(rb'("(?:pid|id|process)": ?|[Pp]rocess )\d+', rb"\1", (self.folder / name).read_bytes())
                    for name in FILES]
        self.run_program(FILES)
        plain = contents()
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.folder / "de_DE"], check=True)
        self.assertEqual(self.run_program(FILES, "de_DE").stdout, "0,5\n")
        self.assertTrue(contents() == plain)

    def check_failure(self, path, cause, **options):
        result = self.run_program([FILES[0], path, *FILES[2:]], **options)
        self.assertEqual(result.returncode, 1)
        self.assertIn(path, result.stderr)
        self.assertIn(cause, result.stderr)
        self.assertEqual(len(strict_json(self.folder / "retry.json")["bricks"]), 8)

    def test_a_full_disk(self):
        self.check_failure("/dev/full", "No space left")

    def test_a_missing_folder(self):
        self.check_failure("absent/out.json", "No such file")

    def test_a_closed_pipe(self):
        reader, writer = os.pipe()
        # A reader that takes one byte and leaves, as `head` would.
        with subprocess.Popen(["head", "-c1"], stdin=reader, stdout=subprocess.DEVNULL):
            os.close(reader)
            self.check_failure(f"/dev/fd/{writer}", "Broken pipe", pass_fds=[writer])
        os.close(writer)

    def test_a_child_keeps_off_its_parents_files(self):
        self.assertEqual(self.run_program([*FILES, "fork"]).returncode, 0)
        self.assertEqual(len(strict_json(self.folder / "out.json")["bricks"]), 8)
        [theirs] = [path for path in self.folder.iterdir() if re.fullmatch(r"out.\d+\.json", path.name)]
        self.assertEqual([brick["name"] for brick in strict_json(theirs)["bricks"]], ["child"])
        self.assertEqual(len(list(self.folder.iterdir())), 8)


unittest.main()
