"""Microsoft's own emulator of Blob Storage, on loopback. It checks keys and signatures as Azure does."""

import fcntl
import os
import re
import subprocess
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from azure.storage.blob import ContainerClient, generate_container_sas

from controlplane.local.binaries import cache_folder

VERSION = "3.35.0"
ACCOUNT = "yrestest"


def _program():
    folder = cache_folder() / f"azurite-{VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "installed").exists():
            quiet = ["--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts"]
            subprocess.run(["npm", "install", "--prefix", folder, *quiet, f"azurite@{VERSION}"], check=True)
            (folder / "installed").touch()
    return folder / "node_modules/azurite/dist/src/blob/main.js"


class Azurite:
    def __init__(self, folder, certificate):
        self.key, self.certificate = b64encode(os.urandom(64)).decode(), certificate
        options = "--blobHost 127.0.0.1 --blobPort 0 --inMemoryPersistence --disableTelemetry --silent --oauth basic"
        self._process = subprocess.Popen(
            [
                "node",
                _program(),
                *options.split(),
                "--skipApiVersionCheck",
                "--cert",
                certificate,
                "--key",
                certificate,
            ],
            cwd=folder,
            env=os.environ | {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{self.key}"},
            stdout=subprocess.PIPE,
            text=True,
        )
        for line in self._process.stdout:
            if listening := re.search(r"listens on (https://\S+)", line):
                self.endpoint = f"{listening[1]}/{ACCOUNT}"
                return
        raise RuntimeError("Azurite did not start.")

    def stop(self):
        self._process.kill()
        self._process.communicate()


class Container:
    """A new one, filled through Microsoft's SDK."""

    def __init__(self, azurite):
        self._azurite, self.name = azurite, uuid4().hex
        credential = {"account_name": ACCOUNT, "account_key": azurite.key}
        self.client = ContainerClient(
            azurite.endpoint, self.name, credential, connection_verify=str(azurite.certificate), use_env_settings=False
        )
        self.client.create_container()
        self.place = {"account": ACCOUNT, "container": self.name, "endpoint": azurite.endpoint}
        self.connection = self.place | {"authentication": "account_key", "account_key": azurite.key}

    def put(self, name, content, **options):
        self.client.upload_blob(name, content, overwrite=True, **options)

    def sas(self, permission="rl", hours=1):
        expiry = datetime.now(UTC) + timedelta(hours=hours)
        return generate_container_sas(ACCOUNT, self.name, self._azurite.key, permission=permission, expiry=expiry)
