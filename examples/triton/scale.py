"""Compiles a Triton kernel for Vulkan, with no GPU at hand.

    pip install triton==3.5.1 .
    python examples/triton/scale.py scale.spv

The reflection goes beside the module, as scale.json.
"""

import json
import sys
from pathlib import Path

import throughline
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def scale(out: tl.tensor, values: tl.tensor, factor: tl.tensor, count: tl.tensor) -> None:
    index = tl.program_id(0) * 32 + tl.arange(0, 32)
    is_inside = index < count
    tl.store(out + index, factor * tl.load(values + index, mask=is_inside), mask=is_inside)


def main(path: Path) -> None:
    source = ASTSource(scale, {"out": "*fp32", "values": "*fp32", "factor": "fp32", "count": "i32"})
    ir = triton.compile(source, target=GPUTarget("cuda", 80, 32), options={"num_warps": 1}).asm["llir"]
    output = throughline.compile(ir, target="vulkan")
    for warning in output.warnings:
        print(warning, file=sys.stderr)
    path.write_bytes(output.bytes)
    path.with_suffix(".json").write_text(json.dumps(output.reflection))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
