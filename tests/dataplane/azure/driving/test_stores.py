from contextlib import closing

import pytest

from dataplane.azure.plane import AzurePlane
from dataplane.network import NetworkPolicy
from tests.dataplane.bench import counts
from tests.standins.sftp import SftpServer


@pytest.mark.only_on("postgresql")
def test_a_remote_file_is_read_with_the_vaults_secret_and_handed_to_the_factory(azure, tmp_path):
    azure.plane = AzurePlane(azure.plane.azure, NetworkPolicy(allowed_networks=("127.0.0.0/8",)))
    (tmp_path / "sales.csv").write_text("id,city\n1,Bonn\n2,Gent\n")
    with closing(SftpServer(tmp_path)) as server:
        source = azure.plane.sources.create(f"{azure.name}S", "FILE_SERVER", server.connection, "test")
        azure.add("sales", source=source.name, file="*.csv", keys=["id"])
        assert counts(azure.load()) == (2, 2, 0, 0)
    assert azure.current("id, city") == [("1", "Bonn"), ("2", "Gent")]
