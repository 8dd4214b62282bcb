from typing import Literal, TypedDict

VERSION: str

class Message(TypedDict):
    kind: Literal["invalid", "unsupported", "limit", "internal"]
    message: str
    function: str | None
    position: tuple[str, int, int] | None
    text: str

class Outcome(TypedDict):
    output: bytes | None
    reflection: str | None
    debug_report: str | None
    messages: list[Message]

def compile(input: bytes, settings: list[tuple[str, str]], link: list[tuple[str, bytes]]) -> Outcome: ...
def read_log(reflection: str, buffer: bytes) -> tuple[str, str | None, str | None]: ...
def run_command(arguments: list[str]) -> int: ...
