import pytest

from dataplane.errors import Invalid, SourceError
from tests.standins.sftp import new_key


def test_a_server_with_another_host_key_gets_no_credential(sftp, connect):
    with pytest.raises(SourceError, match="another host key") as raised:
        connect("FILE_SERVER", sftp.connection | {"host_key": new_key()[1].fingerprint}).test()
    assert sftp.host_key.fingerprint in raised.value.message
    assert sftp.sign_ins == 0


def test_the_lines_of_ssh_keygen_can_be_pasted_as_they_are(sftp, connect):
    lines = "".join(f"256 {key.fingerprint} files (ED25519)\n" for key in (new_key()[1], sftp.host_key))
    connect("FILE_SERVER", sftp.connection | {"host_key": lines}).test()
    assert sftp.sign_ins == 1


@pytest.mark.parametrize("field", ["host_key", "password"])
def test_a_host_key_and_a_credential_are_required(sftp, connect, field):
    with pytest.raises(Invalid, match=field):
        connect("FILE_SERVER", sftp.connection | {field: ""})


def test_a_private_key_signs_in_with_its_passphrase(sftp, connect):
    text, key = new_key("open sesame")
    sftp.authorized.append(key)
    connection = sftp.connection | {"authentication": "private_key", "password": "", "private_key": text}
    with pytest.raises(SourceError, match="check the passphrase"):
        connect("FILE_SERVER", connection).test()
    connect("FILE_SERVER", connection | {"passphrase": "open sesame"}).test()
    assert sftp.sign_ins == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"password": "wrong"}, "refused the user or its password"),
        ({"authentication": "private_key", "private_key": "ssh-ed25519 AAAA"}, "private key cannot be read"),
        ({"folder": "absent"}, "has no 'absent/'"),
    ],
)
def test_a_wrong_setting_is_named(sftp, connect, change, message):
    with pytest.raises(SourceError, match=message):
        connect("FILE_SERVER", sftp.connection | change).test()


def test_the_network_policy_decides_on_the_host(sftp, connect):
    with pytest.raises(SourceError, match="private address"):
        connect("FILE_SERVER", sftp.connection, allowed=()).test()
