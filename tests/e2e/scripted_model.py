"""A model server on loopback that follows a script, in the four wire protocols that the agents speak."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Run(NamedTuple):
    """A step in which the model runs a shell command. Any other step is a text that it says."""

    command: str


class Open(NamedTuple):
    """A step in which the model opens a file with the agent's own tool. Codex has none to read, so it edits."""

    path: str


class Call(NamedTuple):
    """A step in which Codex's model calls one of our MCP tools."""

    tool: str
    arguments: dict


def anthropic(step, number, body):
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "m", "content": []}
    if not isinstance(step, str):
        name, key = ("Bash", "command") if isinstance(step, Run) else ("Read", "file_path")
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({key: step[0]})}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    reason = "end_turn" if isinstance(step, str) else "tool_use"
    return [
        {"type": "message_start", "message": message | {"stop_reason": None, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(step, number, body):
    if isinstance(step, Open):
        step = Run(
            f"apply_patch <<'END'\n*** Begin Patch\n*** Update File: {step.path}\n@@\n+# seen\n*** End Patch\nEND"
        )
    if isinstance(step, Run):
        arguments = json.dumps({"cmd": step.command})
        item = {"type": "function_call", "call_id": f"call_{number}", "name": "exec_command", "arguments": arguments}
    elif isinstance(step, Call):
        item = {"type": "function_call", "call_id": f"call_{number}", "namespace": "mcp__handoff", "name": step.tool}
        item["arguments"] = json.dumps(step.arguments)
    else:
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
    usage = {"input_tokens": 10, "output_tokens": 1, "total_tokens": 11}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    ]


def gemini(step, number, body):
    if isinstance(step, Run):
        part = {"functionCall": {"name": "run_shell_command", "args": {"command": step.command}}}
    elif isinstance(step, Open):
        part = {"functionCall": {"name": "read_file", "args": {"file_path": step.path}}}
    else:
        part = {"text": step}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP", "index": 0}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": 10, "totalTokenCount": 11}}]


def chat(step, number, body):
    if not isinstance(step, str):
        if isinstance(step, Run):
            name, arguments = "bash", {"command": step.command, "description": "step"}
        else:
            name, arguments = ("read", {"filePath": step.path}) if "filePath" in body else ("view", {"path": step.path})
        tools = {tool["function"]["name"] for tool in json.loads(body)["tools"]}
        if name not in tools:  # OpenCode 2
            name, arguments = ("shell", {"command": step[0]}) if name == "bash" else ("read", {"path": step[0]})
        function = {"name": name, "arguments": json.dumps(arguments)}
        delta = {"tool_calls": [{"index": 0, "id": f"call_{number}", "type": "function", "function": function}]}
    else:
        delta = {"content": step}
    chunk = {"id": f"c{number}", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    last = {"index": 0, "delta": {}, "finish_reason": "stop" if isinstance(step, str) else "tool_calls"}
    return [
        chunk | {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta, "finish_reason": None}]},
        chunk | {"choices": [last], "usage": {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11}},
    ]


PROTOCOLS = {"/messages": anthropic, "/responses": responses, "GenerateContent": gemini, "/chat/completions": chat}


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests, self.served = [], [], 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def play(self, *steps):
        self.script, self.requests = list(steps), []

    def next_step(self, body):
        self.served += 1
        # A request without tools asks for a title or a summary.
        if not json.loads(body).get("tools"):
            return "aside"
        self.requests.append(body)
        return self.script.pop(0) if self.script else "Nothing more."


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        protocol = next((reply for path, reply in PROTOCOLS.items() if path in self.path), None)
        if protocol is None:
            self.send_error(404)
            return
        text = ""
        for event in protocol(self.server.next_step(body), self.server.served, body):
            text += (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write((text + ("data: [DONE]\n\n" if protocol is chat else "")).encode())

    def log_message(self, *arguments):
        pass
