"""The command's check of phases, its peaks, and a reader that leaves early."""

import json
import os
import resource
import subprocess
import unittest
from pathlib import Path

from harness import COMMAND, CommandTest

RATES = ["gigaflops_per_second", "gigabytes_per_second", "all_gigaflops_per_second", "all_gigabytes_per_second"]


def statistics(**fields):
    return json.dumps({"schema": "brickprof-statistics", "schema_version": 1, **fields})


def generation(prefill_ms, key="phase"):
    """One prefill, and 256 decode steps of 20 ms."""
    def table(count, ms):
        times = {"count": count, "total_ns": ms * 10**6, "self_ns": ms * 10**6}
        return {"steps": times, "bricks": [{"name": "Gemm", **times}]}

    groups = [{"tags": {key: "prefill"}, **table(1, prefill_ms)}, {"tags": {key: "decode"}, **table(256, 5120)}]
    return statistics(**table(257, 5120 + prefill_ms), tag_groups=groups)


class Files(CommandTest):
    def write(self, name, content):
        (self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


class Gate(Files):
    def setUp(self):
        super().setUp()
        self.write("a.json", generation(200))
        self.write("b.json", generation(380))

    def test_a_slower_prefill_fails(self):
        self.assertRegex(self.command("diff", "a.json", "b.json", status=1).stdout,
                         r"slower +200 ms +380 ms .* phase=prefill: \(step\)\n")
        self.assertIn("`phase=prefill: Gemm`", self.command("diff", "a.json", "b.json", "--format", "markdown", status=1).stdout)
        self.command("diff", "b.json", "a.json")

    def test_another_key(self):
        self.write("c.json", generation(200, "stage"))
        self.write("d.json", generation(380, "stage"))
        self.command("diff", "c.json", "d.json")
        self.command("diff", "c.json", "d.json", "--by", "stage", status=1)
        self.assertIn('No run has the tag "stgae"', self.command("diff", "c.json", "d.json", "--by", "stgae").stdout)

    def into_a_closed_pipe(self, *arguments):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        done = subprocess.run([COMMAND, *arguments], cwd=self.folder, stdout=writer, stderr=subprocess.PIPE, timeout=120,
                              check=False)
        return done.returncode, done.stderr

    def test_a_closed_pipe_ends_it_quietly_and_hides_no_failure(self):
        for form in "text", "json", "csv", "html":
            self.assertEqual(self.into_a_closed_pipe("report", "a.json", "--format", form), (0, b""))
        status, message = self.into_a_closed_pipe("diff", "a.json", "b.json")
        self.assertEqual(status, 1)
        self.assertEqual(message, b"")
        status, message = self.into_a_closed_pipe("report", "gone.json")
        self.assertEqual(status, 2)
        self.assertIn(b"gone.json", message)


class Peaks(Files):
    def setUp(self):
        super().setUp()
        # 1 GFLOP/s and 2 GB/s.
        brick = {"name": "gemv", "count": 1, "total_ns": 1000, "self_ns": 1000, "flops": 1000, "bytes_in": 2000}
        self.write("s.json", statistics(bricks=[brick]))

    def rate(self, *arguments):
        return self.statistics("s.json", *arguments)["roofline"][0]["roof_rate"]

    def measure(self, *arguments, **options):
        return self.command("peaks", "--seconds", 0.01, *arguments, **options)

    def test_what_is_measured_can_be_read(self):
        self.write("piped.json", self.measure().stdout)
        self.assertEqual(self.measure("-o", "100%p.json").stdout, "")
        for name in "piped.json", "100%p.json":
            peaks = json.loads((self.folder / name).read_text())
            self.assertEqual(set(peaks), {"threads", *RATES})
            self.assertEqual(peaks["threads"], len(os.sched_getaffinity(0)))
            self.assertTrue(all(peaks[key] > 0 for key in RATES), peaks)
            self.assertAlmostEqual(self.rate("--peaks", name), max(1 / peaks[RATES[0]], 2 / peaks[RATES[1]]))

    def test_it_keeps_to_the_processors_that_it_is_given(self):
        peaks = json.loads(self.measure(preexec_fn=lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})).stdout)
        self.assertEqual(peaks["threads"], 1)
        self.assertEqual([peaks[key] for key in RATES[:2]], [peaks[key] for key in RATES[2:]])

    def test_without_memory_or_threads_a_peak_is_unknown(self):
        if b"san_init" in Path(COMMAND).read_bytes():
            self.skipTest("a sanitizer cannot start in so little address space")

        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (60 << 20, 60 << 20))
            resource.setrlimit(resource.RLIMIT_STACK, (32 << 20, 32 << 20))  # There is room for one more thread at most.

        done = self.measure(preexec_fn=limit)
        peaks = json.loads(done.stdout)
        self.assertGreater(peaks["gigaflops_per_second"], 0)
        self.assertIsNone(peaks["gigabytes_per_second"])
        self.assertEqual(peaks["all_gigaflops_per_second"] is None, peaks["threads"] > 1)
        self.assertIn('"gigabytes_per_second" is not known', done.stderr)
        self.write("p.json", done.stdout)
        self.command("report", "s.json", "--peaks", "p.json")

    def test_either_peak_works_alone(self):
        for key, flag, rate in (RATES[0], "--peak-gflops", 0.25), (RATES[1], "--peak-gbps", 0.5):
            self.write("p.json", json.dumps({key: 4}))
            self.assertAlmostEqual(self.rate("--peaks", "p.json"), rate)
            self.assertAlmostEqual(self.rate(flag, 4), rate)

    def test_a_flag_replaces_its_kind_of_peak(self):
        self.write("p.json", json.dumps({"threads": 4, **dict(zip(RATES, (5, 4, 20, 8)))}))
        self.assertAlmostEqual(self.rate("--peaks", "p.json"), 0.5)
        self.assertAlmostEqual(self.rate("--peak-gbps", 100, "--peaks", "p.json"), 0.2)
        self.assertAlmostEqual(self.rate("--peaks", "p.json", "--peak-gflops", 1.25), 0.8)

    def test_files_as_people_save_them(self):
        text = '{\r\n  "gigaflops_per_second": 1e2,\r\n  "gigabytes_per_second": 8,\r\n  "note": "büro"\r\n}\r\n'
        for content in text.encode(), text.encode("utf-8-sig"):
            self.write("p.json", content)
            self.assertAlmostEqual(self.rate("--peaks", "p.json"), 0.25)
        for command in ["convert", "s.json", "out.json"], ["merge", "s.json", "-o", "out.json"]:
            self.assertIn('"note"', self.command(*command, "--peaks", "p.json").stderr)
            self.assertAlmostEqual(json.loads((self.folder / "out.json").read_text())["roofline"][0]["roof_rate"], 0.25)

    def test_a_bad_file_is_refused_with_its_cause(self):
        for content, cause in (("", "it is empty"), ("gflops = 3", "not JSON"), ('{"threads": 1,}', "not JSON"),
                               ("[1, 2]", "a JSON object"), ("{}", "no peak"), ('{"gflops": 3}', '"gflops"'),
                               ('{"gigabytes_per_second": "90"}', 'expected a number from 0, not "90"'),
                               ('{"gigabytes_per_second": -1}', "not -1"), ('{"gigabytes_per_second": 1e999}', "number"),
                               ('{"gigabytes_per_second": 1, "threads": 1.5}', "count of threads"),
                               ('{"gigabytes_per_second": 1, "all_gigabytes_per_second": 2}', 'needs "threads"'),
                               ('{"threads": 2, "all_gigabytes_per_second": 2}', 'needs "gigabytes_per_second"'),
                               (" " * 100_000, "too large"), ("{}".encode("utf-16"), "UTF-16")):
            self.write("p.json", content)
            message = self.command("report", "s.json", "--peaks", "p.json", status=2).stderr
            self.assertIn("brickprof: p.json: ", message)
            self.assertIn(cause, message)
        self.assertIn("No such file", self.command("report", "s.json", "--peaks", "gone", status=2).stderr)
        self.assertIn("Is a directory", self.command("report", "s.json", "--peaks", ".", status=2).stderr)
        self.assertIn("also an input", self.command("convert", "s.json", "p.json", "--peaks", "p.json", status=2).stderr)

    def test_bad_use(self):
        for seconds in "0", "nan", "61":
            self.assertIn("--seconds", self.command("peaks", "--seconds", seconds, status=2).stderr)
        self.assertIn("no/p.json", self.measure("-o", "no/p.json", status=2).stderr)
        self.assertIn("\n  brickprof peaks", self.command("peaks", "--help").stdout)


unittest.main()
