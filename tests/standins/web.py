"""A web server on loopback whose answers a test writes, and an OAuth2 token endpoint for it."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: object
    body: bytes

    @property
    def path(self):
        return unquote(urlsplit(self.target).path)

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))


@dataclass
class Reply:
    """A body that is not bytes or text is sent as JSON. With a Content-Length of its own, the connection then ends."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        request = Request(
            self.command, self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0))
        )
        reply = self.server.reply_to(request)
        body = reply.body if isinstance(reply.body, bytes | str) else json.dumps(reply.body)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = "Content-Length" in reply.headers

    do_GET = do_POST = do_PATCH = do_DELETE = answer

    def log_message(self, *_):
        pass


class WebServer(ThreadingHTTPServer):
    """Use it in `with`. `routes` maps a path to a Reply, a body or a function of the Request; else `fallback`."""

    def __init__(self, fallback=None, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.routes, self.requests = {}, []
        self.fallback = fallback or Reply(status=404)

    def reply_to(self, request):
        self.requests.append(request)
        route = self.routes.get(request.path, self.fallback)
        reply = route(request) if callable(route) else route
        return reply if isinstance(reply, Reply) else Reply(reply)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class TokenIssuer:
    """A route for the token URL. Each refresh token works once. `valid.clear()` expires the access tokens."""

    def __init__(self, client_id="yres", client_secret="s3cret", expires_in=3600):
        self.client = {"client_id": client_id, "client_secret": client_secret}
        self.expires_in = expires_in
        self.issued, self.valid, self.refresh_token = 0, set(), "refresh-0"

    def __call__(self, request):
        form = request.form
        if not self.client.items() <= form.items():
            return Reply({"error": "invalid_client"}, 401)
        refreshes = form["grant_type"] == "refresh_token"
        if refreshes and form["refresh_token"] != self.refresh_token:
            return Reply({"error": "invalid_grant"}, 400)
        self.issued += 1
        self.valid.add(f"Bearer access-{self.issued}")
        granted = {"access_token": f"access-{self.issued}", "token_type": "Bearer", "expires_in": self.expires_in}
        if refreshes:
            self.refresh_token = granted["refresh_token"] = f"refresh-{self.issued}"
        return granted

    def guarding(self, route):
        return lambda request: route(request) if request.headers["Authorization"] in self.valid else Reply(status=401)
