"""A model server on loopback that records each request and gives one scripted reply, in the wire format asked for.

As a program, it runs inside a new network namespace: it brings loopback up, serves while a command runs, and writes
the requests to a file. Usage: mock_model.py REQUESTS_FILE REPLY_FILE COMMAND...
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

# Each run has a namespace of its own, so the port is always free.
PORT = 18080
URL = f"http://127.0.0.1:{PORT}"
_SET_INTERFACE_FLAGS, _UP = 0x8914, 0x1


def _anthropic(reply):
    """Return the whole answer, and the same as a stream of events. So do the other formats."""
    usage, block = {"input_tokens": 1, "output_tokens": 1}, {"type": "text", "text": reply}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "mock", "usage": usage}
    return message | {"content": [block], "stop_reason": "end_turn"}, [
        {"type": "message_start", "message": message | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": block | {"text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": reply}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(reply):
    content = [{"type": "output_text", "text": reply, "annotations": []}]
    item = {"id": "msg_1", "type": "message", "role": "assistant", "status": "completed", "content": content}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    response = {"id": "resp_1", "object": "response", "status": "completed", "output": [item], "usage": usage}
    return response, [
        {"type": "response.created", "response": {"id": "resp_1"}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response},
    ]


def _chat(reply):
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    head, message = {"id": "chat_1", "created": 1, "model": "mock"}, {"role": "assistant", "content": reply}
    whole = {"object": "chat.completion", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
    chunk = {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": message, "finish_reason": "stop"}]}
    return head | whole | {"usage": usage}, [head | chunk | {"usage": usage}]


def _gemini(reply):
    answer = {
        "candidates": [{"content": {"role": "model", "parts": [{"text": reply}]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
    }
    return answer, [answer]


_FORMATS = {"/messages": _anthropic, "/responses": _responses, "/completions": _chat, "generatecontent": _gemini}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        path, data = self.path.partition("?")[0], self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = next((answer for end, answer in _FORMATS.items() if path.lower().endswith(end)), None)
        if answer is None:
            self.send_error(404)
            return
        body = json.loads(data)
        self.server.requests.append({"path": path, "body": body})
        whole, events = answer(self.server.reply)
        if body.get("stream") or ":stream" in path:
            lines = [
                f"event: {event.get('type')}\n" * ("type" in event) + f"data: {json.dumps(event)}" for event in events
            ]
            lines += ["data: [DONE]"] * (answer is _chat)
            self._send("text/event-stream", "".join(f"{line}\n\n" for line in lines))
        else:
            self._send("application/json", json.dumps(whole))

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        """Standard error belongs to the command."""


def main(requests_file, reply_file, *command):
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    server = ThreadingHTTPServer(("127.0.0.1", PORT), _Handler)
    server.requests, server.reply = [], Path(reply_file).read_text(encoding="utf-8")
    threading.Thread(target=server.serve_forever, daemon=True).start()
    status = subprocess.call(command)
    Path(requests_file).write_text(json.dumps(server.requests), encoding="utf-8")
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
