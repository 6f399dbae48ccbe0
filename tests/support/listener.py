import socket
import ssl
import threading
from contextlib import contextmanager, suppress


@contextmanager
def listener(answer=b"", certificate=None):
    """A loopback port that reads what a client sends first and answers; and the list of what it read.

    It hangs up if `answer` is empty, and stays silent if it is None. The `certificate` file holds the key too.
    """
    received, context = [], ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    if certificate:
        context.load_cert_chain(certificate)

    def talk(client):
        with context.wrap_socket(client, server_side=True) if certificate else client as stream:
            received.append(stream.recv(65536))
            stream.sendall(answer or b"")
            while answer != b"" and stream.recv(65536):
                pass

    def serve():
        with suppress(OSError):
            while client := server.accept()[0]:
                with suppress(OSError):
                    talk(client)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        try:
            yield server.getsockname()[1], received
        finally:
            server.shutdown(socket.SHUT_RDWR)
