"""A GPU compiler back end: LLVM IR or SPIR-V in, SPIR-V for OpenCL or Vulkan, or DXIL, out."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from . import _native
from ._results import Diagnostic, Error, Kind, Log, Output, Position

__all__ = ["Diagnostic", "Error", "Kind", "Log", "Output", "Position", "compile", "read_log"]
__version__ = _native.VERSION

_Module = bytes | bytearray | memoryview | str


def compile(
    data: _Module,
    target: Literal["opencl", "vulkan", "dxil"] | None = None,
    *,
    link: Mapping[str, _Module] | None = None,
    debug: Literal["none", "lines", "opencl", "nonsemantic"] | None = None,
    emit: Literal["binary", "asm"] = "binary",
    optimize: bool = False,
    entry: str | None = None,
    workgroup_size: tuple[int, int, int] | None = None,
    global_offset: bool = False,
    buffer_addresses: bool = False,
    portable_halves: bool = False,
    local_bytes: Sequence[int] = (),
    wavefront_size: Literal[32, 64] | None = None,
    shader_model: str | None = None,
    spirv_version: str | None = None,
    spirv_ext: Sequence[str] = (),
    contraction: Literal["on", "off", "fast"] = "on",
    imported_intrinsics: Sequence[str] = (),
    keep_auxiliary_data: bool = False,
    keep_argument_types: bool = False,
    embed_source: bool = False,
    watch: Sequence[str] = (),
    watch_item: tuple[int, int, int] | None = None,
    check: Sequence[Literal["bounds", "nan"]] = (),
    reflect: bool = True,
    debug_report: bool = True,
) -> Output:
    """Compiles LLVM text or bitcode, or SPIR-V for OpenCL. Other threads run meanwhile.

    The options are the flags of `throughline compile`. `link` has the name of each module to join, and the module.
    Raises `Error` if the input is refused, and `ValueError` if an option makes no sense.
    """
    values: dict[str, object] = {
        "target": target,
        "debug": debug,
        "emit": emit,
        "O": int(optimize),
        "entry": entry,
        "workgroup-size": workgroup_size,
        "global-offset": global_offset,
        "buffer-addresses": buffer_addresses,
        "portable-halves": portable_halves,
        "local-bytes": local_bytes,
        "wavefront-size": wavefront_size,
        "shader-model": shader_model,
        "spirv-version": spirv_version,
        "spirv-ext": spirv_ext,
        "contraction": contraction,
        "imported-intrinsics": imported_intrinsics,
        "keep-auxiliary-data": keep_auxiliary_data,
        "keep-argument-types": keep_argument_types,
        "embed-source": embed_source,
        "watch": watch,
        "watch-item": watch_item,
        "check": check,
        "reflect": reflect,
        "debug-report": debug_report,
    }
    settings = [(name, _as_text(value)) for name, value in values.items() if value not in (None, (), [])]
    linked = [(name, _as_bytes(module)) for name, module in (link or {}).items()]
    outcome = _native.compile(_as_bytes(data), settings, linked)
    diagnostics = tuple(map(_as_diagnostic, outcome["messages"]))
    if outcome["output"] is None:
        raise Error(diagnostics)
    return Output(outcome["output"], _parsed(outcome["reflection"]), _parsed(outcome["debug_report"]), diagnostics)


def read_log(reflection: Mapping[str, Any], buffer: bytes | bytearray | memoryview) -> Log:
    """Turns the resource whose purpose is `log` into the text that a kernel printed on Vulkan or Direct3D."""
    return Log(*_native.read_log(json.dumps(reflection), _as_bytes(buffer)))


def _as_bytes(data: _Module) -> bytes:
    return data.encode() if isinstance(data, str) else memoryview(data).tobytes()


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Sequence) and not isinstance(value, str):
        return ",".join(map(str, value))
    return str(value)


def _as_diagnostic(fields: "_native.Message") -> Diagnostic:
    position = Position(*fields["position"]) if fields["position"] else None
    return Diagnostic(fields["kind"], fields["message"], fields["function"], position, fields["text"])


def _parsed(text: str | None) -> dict[str, Any] | None:
    return None if text is None else dict(json.loads(text))
