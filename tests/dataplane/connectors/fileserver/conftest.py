import pytest

from tests.standins.sftp import SftpServer


@pytest.fixture
def sftp(tmp_path):
    (tmp_path / "served" / "in").mkdir(parents=True)
    server = SftpServer(tmp_path / "served")
    yield server
    server.close()
