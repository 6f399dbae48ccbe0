"""An SFTP server on loopback that serves one folder as its root."""

import io
import os
import socket
import threading
from contextlib import suppress
from uuid import uuid4

import paramiko
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519


def new_key(passphrase=""):
    """A private key as ssh-keygen writes it, and the key itself."""
    locked = serialization.BestAvailableEncryption(passphrase.encode()) if passphrase else serialization.NoEncryption()
    key = ed25519.Ed25519PrivateKey.generate()
    text = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, locked).decode()
    return text, paramiko.Ed25519Key.from_private_key(io.StringIO(text), passphrase or None)


class _Login(paramiko.ServerInterface):
    def __init__(self, owner):
        self.owner = owner

    def get_allowed_auths(self, username):
        return "password,publickey"

    def _judge(self, user, is_right):
        self.owner.sign_ins += 1
        return paramiko.AUTH_SUCCESSFUL if is_right and user == self.owner.user else paramiko.AUTH_FAILED

    def check_auth_password(self, username, password):
        return self._judge(username, password == self.owner.password)

    def check_auth_publickey(self, username, key):
        return self._judge(username, key in self.owner.authorized)

    def check_channel_request(self, kind, chanid):
        return paramiko.OPEN_SUCCEEDED


class _Handle(paramiko.SFTPHandle):
    def __init__(self, owner, path):
        super().__init__()
        self.owner, self.readfile = owner, path.open("rb", buffering=0)

    def stat(self):
        return paramiko.SFTPAttributes.from_stat(os.fstat(self.readfile.fileno()))

    def read(self, offset, length):
        self.owner.before_read(offset)
        return super().read(offset, length)


def _with_status(method):
    def answer(*arguments):
        try:
            return method(*arguments)
        except OSError as error:
            return paramiko.SFTPServer.convert_errno(error.errno)

    return answer


class _Files(paramiko.SFTPServerInterface):
    def __init__(self, login):
        self.owner = login.owner

    def _local(self, path):
        return self.owner.root / self.canonicalize(path).lstrip("/")

    @_with_status
    def list_folder(self, path):
        if self._local(path).name == "lost+found":
            return paramiko.SFTP_PERMISSION_DENIED
        return [paramiko.SFTPAttributes.from_stat(entry.lstat(), entry.name) for entry in self._local(path).iterdir()]

    @_with_status
    def stat(self, path):
        return paramiko.SFTPAttributes.from_stat(self._local(path).stat())

    @_with_status
    def open(self, path, flags, attr):
        return _Handle(self.owner, self._local(path))


class SftpServer:
    def __init__(self, root):
        self.root, self.user, self.password = root, "yres", uuid4().hex
        self.host_key, self.authorized, self.sign_ins = new_key()[1], [], 0
        self.before_read = lambda offset: None
        self._listener, self._transports = socket.create_server(("127.0.0.1", 0)), []
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def connection(self):
        return {
            "host": "127.0.0.1",
            "port": self.port,
            "user": self.user,
            "password": self.password,
            "host_key": self.host_key.fingerprint,
        }

    def _accept(self):
        with suppress(OSError):  # It was stopped.
            while True:
                client = self._listener.accept()[0]
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                transport = paramiko.Transport(client)
                self._transports.append(transport)
                transport.add_server_key(self.host_key)
                transport.set_subsystem_handler("sftp", paramiko.SFTPServer, _Files)
                transport.start_server(threading.Event(), _Login(self))

    def hang_up(self):
        while self._transports:
            self._transports.pop().close()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.hang_up()
