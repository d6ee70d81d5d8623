"""An OpenAI-compatible server on loopback, whose answers depend on the request alone."""

import contextlib
import json
import math
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def error(status, message, code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, headers


def prompt_of(body):
    return body.get("prompt") or body.get("input") or "\n".join(turn["content"] for turn in body["messages"])


class MockApi(ThreadingHTTPServer):
    """`meddle(body)` may return (status, body, headers) in place of the answer."""

    request_queue_size = 1024

    def __init__(self, port=0, **settings):
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.model, self.owner, self.key, self.delay, self.admits = "m", "someone", None, 0, math.inf
        self.meddle = lambda body: None
        self.top = lambda prompt: {"yes": 0.6, "no": 0.3, "Well": 0.05}
        self.__dict__.update(settings)
        self.lock, self.busy, self.log, self.connections = threading.Lock(), 0, [], []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()
        for connection in self.connections:
            with contextlib.suppress(OSError):
                connection.shutdown(2)

    def handle_error(self, request, address):
        pass

    def answer(self, body):
        prompt = prompt_of(body)
        if "input" in body:
            return {"model": self.model, "data": [{"embedding": [len(prompt), 1]}]}
        choice = {"message": {"content": f"{body['seed']} {prompt}"}, "finish_reason": "stop"}
        if body.get("logprobs"):
            top = [{"token": token, "logprob": math.log(p)} for token, p in self.top(prompt).items()]
            choice["logprobs"] = {"content": [{"top_logprobs": top}]}
        # As vLLM gives them. Here a token is a word, with a log-probability of minus its length.
        listed = [None, *({word: {"logprob": -len(word)}} for word in prompt.split()[1:])]
        extra = {"prompt_logprobs": listed} if "prompt_logprobs" in body else {}
        usage = {"prompt_tokens": len(prompt.split()), "completion_tokens": 1}
        return {"model": self.model, "choices": [choice], "usage": usage, **extra}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.server.connections.append(self.connection)

    def log_message(self, *arguments):
        pass

    def reply(self, status, body, headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"content_length": len(data), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        self.reply(200, {"data": [{"id": self.server.model, "owned_by": self.server.owner}]}, {})

    def do_POST(self):
        api, arrived = self.server, time.monotonic()
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        with api.lock:
            admitted = api.busy < api.admits
            api.busy += admitted
        if not admitted:
            reply = error(429, "slow down")
        elif api.key and self.headers["authorization"] != f"Bearer {api.key}":
            reply = error(401, f"wrong key in {self.headers['authorization']}")
        else:
            time.sleep(api.delay)
            reply = api.meddle(body) or (200, api.answer(body), {})
        with api.lock:
            api.busy -= admitted
            api.log.append((arrived, reply[0], body))
        self.reply(*reply)
