"""Traces that other tools wrote, against values computed without brickprof."""

import os
import unittest
from pathlib import Path

from harness import CommandTest, skip

TRACES = Path(os.environ.get("BRICKPROF_SHARED_DIR", "../shared")).resolve() / "traces"

# Span, idle, compute, communication and overlap in microseconds, by HolisticTraceAnalysis's definitions; steps.
KINETO = {
    "nccl_sampled": ((1_222_847, 675_191, 210_320, 396_199, 59_216), 2),
    "diff_control": ((464_594, 76_007, 281_336, 163_535, 75_614), 6),
    "diff_test": ((745_239, 27_296, 548_148, 251_341, 178_043), 6),
    "alexnet": ((12_996_011, 12_929_684, 10_630, 0, 0), 0),
    "rocm": ((8_911.887, 8_762.845, 110.881, 0, 0), 2),
}


class RealTraces(CommandTest):
    def test_device_time(self):
        for name, (times, steps) in KINETO.items():
            with self.subTest(name):
                result = self.statistics(TRACES / f"kineto_{name}.json.gz")
                found = [result["device"][key + "_ns"] for key in ("span", "idle", "compute", "communication", "overlap")]
                self.assertEqual(found, [round(time * 1000) for time in times])
                self.assertEqual(result.get("steps", {"count": 0})["count"], steps)
                self.assertEqual(result["warnings"], [])
                self.assertFalse([row for row in result["bricks"] if row["name"].startswith("PyTorch Profiler")])

    def test_conversions_keep_the_statistics(self):
        for name in sorted(path.name for path in TRACES.glob("*.json*")):
            original = self.statistics(TRACES / name)
            for copy in ("copy.trace.json", "copy.json"):
                with self.subTest(name=name, copy=copy):
                    self.command("convert", TRACES / name, copy)
                    again = self.statistics(copy)
                    for key in ("bricks", "steps", "device", "devices", "tag_groups", "call_tree", "verdict", "phases",
                                "slowest_steps", "wall_base_ns"):
                        self.assertTrue(again.get(key) == original.get(key), key)

    def test_onnx_runtime(self):
        bricks = self.bricks(TRACES / "onnxruntime_cpu.json")
        self.assertEqual(bricks["model_run"], (10, 2_515_000, 73_000))
        self.assertEqual(bricks["SequentialExecutor::Execute"], (10, 2_442_000, 262_000))
        result = self.statistics(TRACES / "onnxruntime_cpu.json")
        self.assertEqual((result["steps"]["count"], result["steps"]["total_ns"]), (10, 2_515_000))
        first = next(row for row in result["bricks"] if row["name"] == "mm0_kernel_time")
        self.assertEqual((first["category"], first["bytes_in"], first["bytes_out"]), ("MatMul", 327_680, 327_680))
        phases = {group["tags"]["phase"]: sum(row["self_ns"] for row in group["bricks"]) for group in result["tag_groups"]}
        self.assertEqual(phases, {"inference": 2_515_000, "start-up": 13_603_000})

    def test_no_time_is_doubted(self):
        known = {"catapult_unclosed.json": 1, "speedscope_unterminated.json": 2}
        for path in TRACES.glob("*.json*"):
            with self.subTest(path.name):
                self.assertEqual(len(self.statistics(path)["warnings"]), known.get(path.name, 0))

    def test_clang(self):
        bricks = self.bricks(TRACES / "clang_time_trace.json")
        self.assertFalse([name for name in bricks if name.startswith("Total ")])
        whole = bricks["ExecuteCompiler"][1]
        self.assertEqual(sum(self_ns for _, _, self_ns in bricks.values()), whole)
        self.assertEqual(max(total for _, total, _ in bricks.values()), whole)

    def test_unfinished_traces(self):
        result = self.statistics(TRACES / "catapult_unclosed.json")
        self.assertEqual(sum(row["count"] for row in result["bricks"]), 1684)
        self.assertIn("4 slices never end", result["warnings"][0])
        self.assertEqual(self.bricks(TRACES / "speedscope_unterminated.json")["beta"], (1, 12_000, 3_000))

    def test_diff(self):
        self.command("diff", TRACES / "kineto_diff_control.json.gz", TRACES / "kineto_diff_test.json.gz", status=1)


if not TRACES.is_dir():
    skip(f"there are no real traces in {TRACES}")
unittest.main()
