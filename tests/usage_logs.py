"""Log records in each agent's shape, written for these tests."""

import json

DAY = "2026-11-10"


def at(day):
    return f"{day}T09:30:00.000Z"


def write_log(path, *records):
    """A string or bytes is written as it is."""
    lines = (record if isinstance(record, str | bytes) else json.dumps(record) for record in records)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.writelines((line.encode() if isinstance(line, str) else line) + b"\n" for line in lines)
    return path


def claude_said(content, day=DAY, role="user", uuid=None):
    return {"type": role, "uuid": uuid, "timestamp": at(day), "message": {"role": role, "content": content}}


def claude_used(skill, day=DAY, call=None, args=""):
    block = {"type": "tool_use", "id": call, "name": "Skill", "input": {"skill": skill, "args": args}}
    return claude_said([block], day, "assistant")


def codex_item(payload, kind="response_item"):
    return {"timestamp": at(DAY), "type": kind, "payload": payload}


def codex_said(text, role="user"):
    return codex_item({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]})


def codex_injected(name, path, role="user"):
    return codex_said(f"<skill>\n<name>{name}</name>\n<path>{path}</path>\nThe body.\n</skill>", role)


def codex_ran(tool="exec_command", **arguments):
    return codex_item({"type": "function_call", "name": tool, "arguments": json.dumps(arguments)})


def gemini_used(skill, call="call-1", status="success"):
    tool = {"id": call, "name": "activate_skill", "args": {"name": skill}, "status": status, "timestamp": at(DAY)}
    return {"id": "m1", "timestamp": at(DAY), "type": "gemini", "content": "", "toolCalls": [tool]}


def copilot_used(skill, kind="skill.invoked", **data):
    return {"type": kind, "timestamp": at(DAY), "data": {"name": skill, **data}}


def qwen_used(skill, tool="skill"):
    parts = [{"text": "On it."}, {"functionCall": {"name": tool, "args": {"skill": skill}}}]
    return {"type": "assistant", "timestamp": at(DAY), "message": {"role": "model", "parts": parts}}


def qwen_typed(command, phase="invocation", **more):
    payload = {"phase": phase, "rawCommand": command, **more}
    return {"type": "system", "subtype": "slash_command", "timestamp": at(DAY), "systemPayload": payload}
