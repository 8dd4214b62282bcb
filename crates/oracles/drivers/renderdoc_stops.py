"""Steps through the dispatch of a capture in RenderDoc's shader debugger, and prints each stop on a line as JSON."""

import json
import os
import sys

import renderdoc as rd

LANES = {"Float": "f32v", "SInt": "s32v", "UInt": "u32v", "Bool": "u32v", "SByte": "s8v", "UByte": "u8v"}
Registers = dict[str, rd.ShaderVariable]


def lane(register: rd.ShaderVariable, kind: int, index: int) -> str:
    field = LANES.get(rd.VarType(kind).name)
    return f"{getattr(register.value, field)[index]:.10g}" if field else "<other>"


def memory(register: rd.ShaderVariable) -> str:
    # A struct with no members has no columns either.
    if not register.members:
        return ",".join(lane(register, register.type, index) for index in range(register.columns))
    members = (("" if "[" in member.name else f"{member.name}:") + memory(member) for member in register.members)
    return "{" + " ".join(members) + "}"


def shown(variable: rd.SourceVariableMapping, registers: Registers) -> str:
    def part(reference: rd.DebugVariableReference) -> str:
        register = registers.get(reference.name)
        if register is None:
            return "?"
        return memory(register) if register.members else lane(register, variable.type, reference.component)

    return ",".join(map(part, variable.variables))


def stops(replay: rd.ReplayController) -> list[dict[str, object]]:
    dispatch = next(action for action in replay.GetRootActions() if action.flags & rd.ActionFlags.Dispatch)
    replay.SetFrameEvent(dispatch.eventId, True)
    trace = replay.DebugThread((0, 0, 0), (0, 0, 0))
    instructions = {info.instruction: info for info in trace.instInfo}
    registers: Registers = {}
    found: list[dict[str, object]] = []
    stacks: list[list[str]] = []
    while states := replay.ContinueDebug(trace.debugger):
        for state in states:
            for change in state.changes:
                registers.pop(change.before.name, None)
                registers[change.after.name] = change.after
            info = instructions.get(state.nextInstruction)
            line = info.lineInfo.lineStart if info else 0
            stack = list(state.callstack)
            stacks += [stack] if stack not in stacks[-1:] else []
            if line and not (found and found[-1]["line"] == line):
                variables = {variable.name: shown(variable, registers) for variable in info.sourceVars}
                found.append({"line": line, "stack": stack, "frames entered": len(stacks), "variables": variables})
    return found


environment = rd.GlobalEnvironment()
# RenderDoc would list them on a thread that calls `setenv`, which now and then crashes a `getenv` on this one.
environment.enumerateGPUs = False
rd.InitialiseReplay(environment, [])
capture = rd.OpenCaptureFile()
capture.OpenFile(sys.argv[1], "", None)
status, controller = capture.OpenCapture(rd.ReplayOptions(), None)
if not status.OK():
    sys.exit(status.Message())
print(json.dumps(stops(controller)), flush=True)
# The driver's threads are still running, and Python would unload it under them.
os._exit(0)
