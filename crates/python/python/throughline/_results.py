"""What a compile gives, or raises."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Kind = Literal["invalid", "unsupported", "limit", "internal"]


class Position(NamedTuple):
    """Lines and columns count from 1. A column of 0 is not known."""

    file: str
    line: int
    column: int


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning. `str` gives it as a compiler prints it."""

    kind: Kind
    message: str
    function: str | None
    position: Position | None
    """In the kernel's source if the debug info says where, or else in the IR's text."""
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


class Error(Exception):
    """The input was refused. `kind`, `function` and `position` are those of its first fault."""

    def __init__(self, diagnostics: tuple[Diagnostic, ...]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics
        self.kind: Kind = diagnostics[0].kind
        self.function = diagnostics[0].function
        self.position = diagnostics[0].position

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


@dataclass(frozen=True)
class Output:
    """`reflection` and `debug_report` are the JSON formats, parsed. Each is None if it was switched off."""

    bytes: bytes = field(repr=False)
    reflection: dict[str, Any] | None
    debug_report: dict[str, Any] | None
    warnings: tuple[Diagnostic, ...]


@dataclass(frozen=True)
class Log:
    """What a kernel printed. `warning` says how much a full log lost, and `damage` why the text ends early."""

    text: str
    warning: str | None
    damage: str | None
