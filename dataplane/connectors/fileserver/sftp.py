"""An SFTP session that depends on the source's settings, and on no key, agent or configuration of this machine."""

import socket
import stat
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from io import StringIO

import paramiko
from paramiko.ssh_exception import IncompatiblePeer

from dataplane.connectors.base import SourceInterrupted
from dataplane.connectors.files.remote import Denied, changed, ended_early, limited
from dataplane.connectors.fileserver.settings import FileServerSettings
from dataplane.errors import SourceError
from dataplane.network import NetworkPolicy
from dataplane.storage import StoredFile

CONNECT_SECONDS, SIGN_IN_SECONDS, SILENCE_SECONDS = 5, 20, 60
_WINDOW_BYTES = 2**22  # Asked for at once, so that no read waits for the one before.
_FAILURES = (OSError, EOFError, paramiko.SSHException, paramiko.SFTPError)


class Sftp:
    def __init__(self, settings: FileServerSettings, network: NetworkPolicy) -> None:
        self._server = f"{settings.host}:{settings.port}"
        self._root = f"{(settings.folder or '.').rstrip('/')}/"
        address = network.resolve(settings.host, settings.port)
        try:
            with ExitStack() as on_failure:
                connection = socket.create_connection((address, settings.port), CONNECT_SECONDS)
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._transport = on_failure.enter_context(paramiko.Transport(connection))
                self._client = _signed_in(self._transport, settings)
                on_failure.pop_all()
        except IncompatiblePeer as error:
            raise SourceError(
                f"{self._server} offers only outdated encryption or host keys. Ask its administrator to update it.",
                field="host",
                detail=str(error),
            ) from None
        except _FAILURES as error:
            raise SourceInterrupted(
                f"No SFTP server answered at {self._server}. Check the host, the port and the firewall. FTP, FTPS and "
                "Windows shares are other protocols.",
                field="host",
                detail=str(error),
            ) from None

    @property
    def is_open(self) -> bool:
        return self._transport.is_active()

    def close(self) -> None:
        self._transport.close()

    def children(self, folder: str) -> Iterator[StoredFile | str]:
        """Links are left out, since they can lead anywhere."""
        with self._reading(folder):
            entries = limited(self._client.listdir_iter(self._root + folder, read_aheads=1))
        for entry in entries:
            if stat.S_ISDIR(entry.st_mode or 0):
                yield folder + entry.filename
            elif stat.S_ISREG(entry.st_mode or 0):
                yield _described(folder + entry.filename, entry)

    def download(self, file: StoredFile) -> Iterator[bytes]:
        with self._reading(file.name), self._client.open(self._root + file.name, "rb") as remote:
            received = 0
            while wanted := min(_WINDOW_BYTES, file.size - received):
                (chunk,) = remote.readv([(received, wanted)])
                if len(chunk) < wanted:
                    break
                received += wanted
                yield chunk
            if _described(file.name, remote.stat()) != file:
                raise changed(file)
            if received != file.size:
                raise ended_early(file)

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        path = (self._root + name).removeprefix("./") or "."
        try:
            yield
        except FileNotFoundError:
            raise SourceError(f"The server has no '{path}'. Check the source's folder.", field="folder") from None
        except PermissionError:
            raise Denied(f"The user may not read '{path}'. Give it that right.", field="user") from None
        except UnicodeDecodeError:
            raise SourceError(f"A name in '{path}' is not UTF-8. Rename that file.", field="folder") from None
        except _FAILURES as error:
            self.close()
            raise SourceInterrupted(
                f"{self._server} broke off while Yres read '{path}'. Load again.", detail=str(error)
            ) from None


def _described(name: str, entry: paramiko.SFTPAttributes) -> StoredFile:
    return StoredFile(name, entry.st_size or 0, datetime.fromtimestamp(entry.st_mtime or 0, UTC))


def _signed_in(transport: paramiko.Transport, settings: FileServerSettings) -> paramiko.SFTPClient:
    # Some of the library's waits have no timeout of their own.
    watchdog = threading.Timer(SIGN_IN_SECONDS, transport.close)
    watchdog.start()
    try:
        transport.start_client()
        _check_host_key(transport.get_remote_server_key(), settings)
        _authenticate(transport, settings)
        channel = transport.open_session()
        channel.settimeout(SILENCE_SECONDS)
        channel.invoke_subsystem("sftp")
        return paramiko.SFTPClient(channel)
    finally:
        watchdog.cancel()


def _check_host_key(key: paramiko.PKey, settings: FileServerSettings) -> None:
    if key.fingerprint not in settings.host_key.split():
        raise SourceError(
            f"The server showed another host key than the source's, so Yres did not sign in: {key.algorithm_name} "
            f"{key.fingerprint}. Enter that fingerprint only if the server's administrator confirms it.",
            field="host_key",
        )


def _authenticate(transport: paramiko.Transport, settings: FileServerSettings) -> None:
    with suppress(paramiko.AuthenticationException):
        if settings.authentication == "password":
            transport.auth_password(settings.user, settings.password.get_secret_value())
        else:
            transport.auth_publickey(settings.user, _private_key(settings))
    if not transport.is_authenticated():
        raise SourceError(
            f"The server refused the user or its {settings.authentication.replace('_', ' ')}. Check both, and that the "
            "server asks for no second factor.",
            field=settings.authentication,
        )


def _private_key(settings: FileServerSettings) -> paramiko.PKey:
    text, passphrase = settings.private_key.get_secret_value().strip(), settings.passphrase.get_secret_value()
    for kind in (paramiko.Ed25519Key, paramiko.ECDSAKey, paramiko.RSAKey):
        with suppress(paramiko.SSHException, ValueError, IndexError):
            return kind.from_private_key(StringIO(text), passphrase or None)
    raise SourceError(
        "The private key cannot be read. Paste all its lines, in OpenSSH's format, and check the passphrase.",
        field="private_key",
    )
