"""A real Ray cluster that can reach nothing: its network has only loopback, and its processes end with its first."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from huggingface_hub.constants import HF_HOME

from tests.envqa.nodes.support import until

ADDRESS = "127.0.0.1:6379"
UNSHARE = ["setpriv", "--pdeathsig=KILL"]  # so that the cluster ends even if the tests crash
UNSHARE += ["unshare", "--user", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
_BRING_LOOPBACK_UP_AND_RUN = """
import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))  # SIOCSIFFLAGS, IFF_UP
os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
"""


def can_be_made():
    tools = all(map(shutil.which, ("setpriv", "unshare", "nsenter")))
    return tools and subprocess.run([*UNSHARE, "true"], capture_output=True).returncode == 0


class LocalCluster:
    def __init__(self, head, environment):
        self._head, self._environment = head, environment

    def start(self, command, cwd):
        """In the cluster's namespaces, where it is the only child of the process that is returned."""
        enter = [
            "nsenter",
            f"--target={self._head.pid}",
            "--user",
            "--net",
            "--pid",
            "--mount",
            "--preserve-credentials",
        ]
        words = [*enter, "env", f"--chdir={cwd}", *map(str, command)]
        return subprocess.Popen(words, env=self._environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def workers(self):
        found = []
        for process in self._head.children(recursive=True):
            with suppress(psutil.Error):
                found += [process] * "".join(process.cmdline()).startswith("ray::EnvqaWorker")
        return found


@contextmanager
def local_cluster(cpus, gpus):
    """The GPUs are only declared, which is all that Ray needs to hand them out."""
    with tempfile.TemporaryDirectory(prefix="ray") as home:  # short, since it will hold sockets
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")  # or the head asks cloud metadata servers where it is
        environment = os.environ | {"HOME": home, "PYTHONPATH": str(Path(__file__).parents[3]), "HF_HUB_OFFLINE": "1"}
        environment |= {"RAY_AUTH_TOKEN": secrets.token_hex(), "HF_HOME": HF_HOME}
        environment.pop("CUDA_VISIBLE_DEVICES", None)
        of_the_head = {
            "RAY_USAGE_STATS_REPORT_URL": "",  # or it reports that reports are disabled
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # keeps to loopback, and looks for no address of its own
            "RAY_enable_worker_prestart": "0",
            "RAY_prestart_worker_first_driver": "0",
        }
        ray = f"""-m ray.scripts.scripts start --head --block --num-cpus={cpus} --num-gpus={gpus} --temp-dir={home}
            --disable-usage-stats --include-dashboard=false
            --no-monitor --include-log-monitor=false --object-store-memory=80000000"""
        command = [*UNSHARE, sys.executable, "-u", "-c", _BRING_LOOPBACK_UP_AND_RUN, *ray.split()]
        log = Path(home, "head.log")
        with (
            log.open("w") as file,
            subprocess.Popen(command, env=environment | of_the_head, stdout=file, stderr=file) as unshare,
        ):
            try:
                until(lambda: unshare.poll() is not None or Path(home, "ray_current_cluster").exists())
                assert unshare.poll() is None, log.read_text()
                yield LocalCluster(*psutil.Process(unshare.pid).children(), environment)
            finally:
                with suppress(psutil.Error):
                    for head in psutil.Process(unshare.pid).children():
                        head.kill()
