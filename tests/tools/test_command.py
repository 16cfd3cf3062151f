"""The command, as a process."""

import csv
import gzip
import io
import json
import os
import pty
import select
import subprocess
import time
import unittest

from harness import COMMAND, CommandTest


def trace(slow=100, wait=10, start=0):
    """Ten rounds of a matmul inside a layer, then an all-reduce."""
    events = []
    for at in range(10):
        ts = 1_700_000_000_000_000 + start + at * 1000
        events += [{"ph": "X", "name": "layer", "pid": 1, "tid": 1, "ts": ts, "dur": slow + 20},
                   {"ph": "X", "name": "matmul", "pid": 1, "tid": 1, "ts": ts + 5, "dur": slow},
                   {"ph": "X", "name": "all_reduce", "pid": 1, "tid": 1, "ts": ts + slow + 20, "dur": wait}]
    return json.dumps({"traceEvents": events})


class Command(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.json", trace())

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def refuses(self, message, *arguments):
        done = self.command(*arguments, status=2)
        self.assertIn(message, done.stderr)
        self.assertEqual(done.stdout, "")

    def test_help_and_version(self):
        for arguments in ([], ["report"], ["diff"], ["convert"], ["merge"]):
            self.assertIn("\n  brickprof " + "".join(arguments), self.command(*arguments, "--help").stdout)
        self.assertRegex(self.command("--version").stdout, r"^brickprof \d+\.\d+\.\d+\n$")

    def test_bad_use(self):
        self.refuses("give a command")
        self.refuses("reprot", "reprot", "a.json")
        self.refuses("FILE is required; see 'brickprof report --help'", "report")
        self.refuses("xml", "report", "a.json", "--format", "xml")
        self.refuses("--top", "report", "a.json", "--top", "-1")
        self.refuses("not 'nan'", "diff", "a.json", "a.json", "--threshold", "nan")
        self.refuses("--output is required", "merge", "a.json")
        self.refuses(".pftrace", "convert", "a.json", "a.xyz")

    def test_bad_input_and_output(self):
        self.write("bad.json", '[\n{"ph": "X", "ts": ?}]')
        self.refuses("brickprof: bad.json: line 2, column 19", "report", "a.json", "bad.json")
        self.refuses("gone.json: cannot open it", "diff", "a.json", "gone.json")
        self.refuses("size limit", "report", "a.json", "--max-size", "1KiB")
        self.refuses("no/out.txt", "report", "a.json", "-o", "no/out.txt")
        self.refuses("No space left", "report", "a.json", "-o", "/dev/full")
        self.refuses("also an input", "convert", "a.json", "./a.json")
        self.assertEqual((self.folder / "a.json").read_text(), trace())

    def test_gzip_bomb_is_refused_after_a_small_part(self):
        self.write("bomb.gz", gzip.compress(b"[") + gzip.compress(b" " * 2**24) * 1000)
        self.refuses("500 times its size", "report", "bomb.gz")

    def test_report_formats(self):
        self.assertEqual(self.bricks("a.json")["layer"], (10, 1_200_000, 200_000))
        rows = list(csv.DictReader(io.StringIO(self.command("report", "a.json", "--format", "csv").stdout)))
        self.assertEqual(next(row for row in rows if row["name"] == "layer")["self_ns"], "200000")
        self.assertIn("all_reduce", self.command("report", "a.json").stdout)
        self.assertNotIn("\nall_reduce", self.command("report", "a.json", "--top", "1").stdout)
        self.assertEqual(len(self.bricks("a.json", "--top", "1")), 3)
        self.assertEqual(self.command("report", "a.json", "-o", "100%p.html").stdout, "")
        self.assertIn("<html", (self.folder / "100%p.html").read_text())

    def test_several_files_are_summed(self):
        self.assertEqual(self.bricks("a.json", "a.json")["layer"], (20, 2_400_000, 400_000))

    def test_content_decides_and_a_pipe_works(self):
        self.write("packed.csv", gzip.compress(trace().encode()))
        self.assertEqual(self.bricks("packed.csv"), self.bricks("a.json"))
        piped = self.command("report", "-", "--format", "json", input=trace())
        self.assertEqual(len(json.loads(piped.stdout)["bricks"]), 3)

    def test_a_cut_file_warns_and_succeeds(self):
        self.write("cut.json", trace()[:300])
        done = self.command("report", "cut.json", "--format", "json")
        self.assertIn("warning: cut.json: The file is cut off", done.stderr)
        self.assertEqual(len(json.loads(done.stdout)["bricks"]), 3)

    def test_peaks_place_a_brick_on_the_roofline(self):
        brick = {"name": "gemv", "count": 1, "total_ns": 1000, "self_ns": 1000, "flops": 1000, "bytes_in": 2000}
        self.write("s.json", json.dumps({"schema": "brickprof-statistics", "schema_version": 1, "bricks": [brick]}))
        point = self.statistics("s.json", "--peak-gflops", 100, "--peak-gbps", 10)["roofline"][0]
        self.assertEqual(point["bound_by"], "memory")
        self.assertAlmostEqual(point["roof_rate"], 0.2)

    def test_convert(self):
        for suffix in (".trace.json", ".pftrace", ".folded", ".tfevents", ".json", ".csv", ".txt", ".html", ".wire"):
            self.command("convert", "a.json", "out" + suffix)
            self.assertIn(b"matmul", (self.folder / ("out" + suffix)).read_bytes())
        self.assertIn("layer;matmul 1000000\n", (self.folder / "out.folded").read_text())
        self.assertEqual(self.bricks("out.trace.json"), self.bricks("a.json"))
        self.assertEqual(self.bricks("out.wire"), self.bricks("a.json"))
        self.assertEqual(self.statistics("out.json"), self.statistics("a.json"))
        self.refuses("statistics only", "convert", "out.json", "again.trace.json")
        self.refuses("a .pftrace", "report", "out.pftrace")

    def test_diff_of_files(self):
        self.write("b.json", trace(slow=130))
        self.assertIn("noise", self.command("diff", "a.json", "a.json").stdout)
        self.assertIn("matmul", self.command("diff", "a.json", "b.json", status=1).stdout)
        self.command("diff", "b.json", "a.json")
        self.command("diff", "a.json", "b.json", "--threshold", "35%")
        self.command("diff", "a.json", "b.json", "--threshold", "25", "-o", "comment.md", status=1)
        self.assertRegex((self.folder / "comment.md").read_text(), r"\|.*matmul.*\|")
        self.write("other.json", '[{"ph": "X", "name": "other", "ts": 0, "dur": 1}]')
        self.assertIn("in common", self.command("diff", "a.json", "other.json", status=2).stderr)

    def test_diff_of_folders_pairs_runs_by_their_numbers(self):
        # The machine drifts far more than the change, so only the right pairs show it.
        for run in range(1, 12):
            self.write(f"before/run{run}.json", trace(slow=50 * run))
            self.write(f"after/run{run:02}.json", trace(slow=60 * run))
        self.write("before/notes.txt", "not a run")
        self.assertIn("skipped before/notes.txt", self.command("diff", "before", "after", status=1).stderr)
        self.write("after/run12.json", "broken")
        self.refuses("run12.json", "diff", "before", "after")
        (self.folder / "empty").mkdir()
        self.refuses("holds no profile", "diff", "empty", "a.json")

    def test_merge(self):
        self.write("r0.json", trace(slow=100, wait=210, start=300))
        self.write("r1.json", trace(slow=300, wait=10))
        done = self.command("merge", "r0.json", "r1.json", "-o", "all.trace.json")
        self.assertIn("The straggler is rank 1 (r1.json)", done.stdout)
        events = json.loads((self.folder / "all.trace.json").read_text())["traceEvents"]
        names = {event["pid"]: event["args"]["name"] for event in events if event["name"] == "process_name"}
        starts = {names[event["pid"]]: round(event["ts"]) for event in reversed(events) if event["name"] == "layer"}
        self.assertEqual(starts, {"rank 0": 300, "rank 1": 0})
        self.assertIn("No straggler", self.command("merge", "r0.json", "r0.json", "-o", "even.json").stdout)

    def test_a_long_read_shows_progress_on_a_terminal(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        with subprocess.Popen([COMMAND, "report", "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                              stderr=terminal) as process:
            process.stdin.write(b"[")
            deadline = time.monotonic() + 60
            while not select.select([screen], [], [], 0.1)[0] and time.monotonic() < deadline:
                process.stdin.write(b" " * 200_000)
            self.assertTrue(select.select([screen], [], [], 0)[0])
            self.assertIn(b"\rreading: ", os.read(screen, 100))
        self.assertEqual(process.returncode, 0)


unittest.main()
