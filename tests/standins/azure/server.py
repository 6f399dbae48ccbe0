"""HTTPS on loopback, with faults on request."""

import ipaddress
import json
import re
import ssl
import threading
import traceback
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit
from uuid import uuid4

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


@dataclass
class Request:
    method: str
    origin: str
    path: str
    query: dict
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body or "{}")


@dataclass
class Response:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Refusal(Exception):
    """In the shape that ARM and Key Vault share."""

    def __init__(self, status, code, message="", headers=None):
        super().__init__(f"{code}: {message}")
        self.error = {"code": code, "message": message or code}
        self.response = Response({"error": self.error}, status, headers or {})


def route(request, routes):
    """Each route is a method, a pattern for the path, and what answers with the pattern's groups."""
    for method, pattern, answer in routes:
        if method == request.method and (match := re.fullmatch(pattern, request.path, re.IGNORECASE)):
            return answer(request, *match.groups())
    raise Refusal(400, "NotInStandIn", f"{request.method} {request.path}")


def page(request, items, size):
    start = int(request.query.get("$skipToken", 0))
    link = f"{request.origin}{request.path}?{urlencode(request.query | {'$skipToken': start + size})}"
    return {"value": items[start : start + size]} | ({"nextLink": link} if start + size < len(items) else {})


@dataclass
class Fault:
    method: str
    path: str
    status: int | None
    times: int
    skip: int
    after: bool
    delay: float
    body: object

    def response(self):
        body = self.body or {"error": {"code": "InjectedFault", "message": "The stand-in was asked to fail."}}
        return Response(body, self.status, {"Retry-After": "1"} if self.status == 429 else {})


class Faults:
    def __init__(self):
        self._faults, self._lock = [], threading.Lock()

    def add(self, method, path, status=500, times=1, skip=0, after=False, delay=0, body=None):
        """Both are patterns. Status 0 drops the connection, and None only delays. With `after`, the work is done."""
        self._faults.append(Fault(method, path, status, times, skip, after, delay, body))
        return self._faults[-1]

    def clear(self):
        self._faults = []

    def take(self, request):
        with self._lock:
            for fault in self._faults:
                if (
                    fault.times
                    and re.fullmatch(fault.method, request.method)
                    and re.search(f"(?i){fault.path}", request.path)
                ):
                    if not fault.skip:
                        fault.times -= 1
                        return fault
                    fault.skip -= 1
        return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(url.query))
        response = self.server.respond(
            Request(self.command, self.server.url, unquote(url.path), query, self.headers, body)
        )
        if not response.status:
            self.close_connection = True
            return
        body, headers = response.body, response.headers
        if not isinstance(body, bytes):
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json", **headers}
        self.send_response(response.status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve

    def handle(self):
        with suppress(OSError):  # The client gave up.
            super().handle()

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, folder, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"https://127.0.0.1:{self.server_address[1]}"
        self.certificate = folder / "certificate.pem"
        self.faults, self.requests, self.lock = Faults(), [], threading.RLock()
        self._answer, self._stopping = answer, threading.Event()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(_write_certificate(self.certificate))
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self):
        self._stopping.set()
        self.shutdown()
        self.server_close()

    def respond(self, request):
        self.requests.append((request.method, request.path))
        fault = self.faults.take(request)
        if fault:
            self._stopping.wait(fault.delay)
        if fault is None or fault.status is None:
            return self._work(request)
        if fault.after:
            self._work(request)
        return fault.response()

    def _work(self, request):
        try:
            with self.lock:
                answer = self._answer(request)
        except Refusal as refusal:
            return refusal.response
        except Exception:
            traceback.print_exc()
            return Refusal(400, "StandInBroke", traceback.format_exc()).response
        return answer if isinstance(answer, Response) else Response(answer)


def _write_certificate(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN=Azure stand-in {uuid4().hex}")  # A bundle needs distinct names.
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=7))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)
    return path
