"""The installed package. crates/oracles/tests/python.rs installs it and runs these."""

import inspect
import pickle
import re
import subprocess
import sys
import threading
import unittest
from pathlib import Path

import throughline

COMMAND = Path(sys.executable).with_name("throughline")
TONEMAP = Path(__file__).parents[3] / "examples" / "tonemap.ll"
KERNEL = """target triple = "spir64"
declare spir_func i32 @answer()
define spir_kernel void @fill(ptr addrspace(1) %out) {
  %value = call spir_func i32 @answer()
  store i32 %value, ptr addrspace(1) %out
  ret void
}
"""
LIBRARY = 'target triple = "spir64"\ndefine spir_func i32 @answer() {\n  ret i32 4242\n}\n'


def command(*arguments):
    return subprocess.run([COMMAND, *arguments], capture_output=True)


class Package(unittest.TestCase):
    def test_text_and_bytes_give_what_the_command_writes(self):
        written = command("compile", TONEMAP, "--target=dxil", "-O1", "-o", "-").stdout
        self.assertEqual(written[:4], b"DXBC")
        for data in TONEMAP.read_text(), TONEMAP.read_bytes(), bytearray(TONEMAP.read_bytes()):
            output = throughline.compile(data, target="dxil", optimize=True)
            self.assertEqual(output.bytes, written)
        self.assertEqual(output.reflection["entry_points"][0]["workgroup_size"], [64, 1, 1])
        self.assertEqual(output.debug_report["version"], 1)

    def test_modules_are_linked_and_idle_options_are_warnings(self):
        output = throughline.compile(KERNEL, "vulkan", link={"library": LIBRARY}, emit="asm", shader_model="6.6", reflect=False,
                                     workgroup_size=(8, 4, 2))
        self.assertIn(b" 4242\n", output.bytes)
        self.assertIn(b" LocalSize 8 4 2\n", output.bytes)
        self.assertIsNone(output.reflection)
        self.assertEqual(["--shader-model" in warning.message for warning in output.warnings], [True])

    def test_errors_carry_their_kind_and_position(self):
        with self.assertRaises(throughline.Error) as caught:
            throughline.compile(KERNEL.replace("store", "stor"))
        error = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((error.kind, error.position), ("invalid", ("<input>", 5, 3)))
        self.assertIn("stor i32 %value", str(error))
        with self.assertRaises(throughline.Error) as caught:
            throughline.compile(KERNEL, target="vulkan")
        self.assertEqual((caught.exception.kind, caught.exception.function), ("unsupported", "fill"))
        with self.assertRaisesRegex(ValueError, "opencl or vulkan or dxil"):
            throughline.compile(KERNEL, target="metal")
        with self.assertRaises(TypeError):
            throughline.compile(7)

    def test_every_flag_of_the_command_is_an_option(self):
        flags = set(re.findall(r"^ +(?:-\w, )?--([a-z-]+)", command("compile", "--help").stdout.decode(), re.M))
        options = {name.replace("_", "-") for name in inspect.signature(throughline.compile).parameters}
        self.assertEqual(flags - options, {"help", "output", "out-dir", "jobs"} & flags)
        self.assertGreater(len(flags & options), 15)

    def test_the_command_has_its_exit_statuses(self):
        self.assertEqual(command("--version").stdout.decode(), f"throughline {throughline.__version__}\n")
        self.assertEqual(command("verify", __file__).returncode, 1)
        self.assertEqual(command("verify").returncode, 2)

    def test_an_empty_log_has_no_text(self):
        output = throughline.compile(TONEMAP.read_bytes(), "vulkan", check=["nan"])
        self.assertEqual(throughline.read_log(output.reflection, bytes(256)), throughline.Log("", None, None))

    def test_other_threads_run_during_a_compile(self):
        functions = "".join(f"define i32 @f{n}() {{\n  ret i32 {n}\n}}\n" for n in range(5000))
        order = []
        may_run = threading.Event()
        other = threading.Thread(target=lambda: may_run.wait() and order.append("other"))
        other.start()
        # Now a thread keeps the interpreter until it lets go of it.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        may_run.set()
        for _ in range(100):
            if not order:
                throughline.compile(functions, "opencl")
        self.assertEqual(order, ["other"])
