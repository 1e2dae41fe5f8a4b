"""AI2-THOR's Unity build, put where ai2thor looks for it."""

import hashlib
import re
import zlib
from functools import partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import ai2thor.build

from envqa.records import InputError
from envqa_research.datasets.staging import locked
from envqa_research.datasets.transfer import RetryPolicy, check_room, download
from envqa_sim.thor.builds import Build

_MAX_BYTES = 5 * 10**9
_MAX_DIGEST_BYTES = 10**6
_CHUNK_BYTES = 2**20


class _ResumableBuild(ai2thor.build.Build):
    """ai2thor names the files, unpacks and installs. Its own transfer has no time-out, and starts over when cut."""

    def __init__(self, build: Build, mirror: str | None, retries: RetryPolicy) -> None:
        super().__init__(build.platform, ai2thor.build.COMMIT_ID, False, str(build.executable.parents[1]))
        self._mirror, self._retries = mirror, retries
        self.archive = Path(self.tmp_dir) / f"{self.name}.zip"

    def _base_url(self) -> str:
        """A program is about to be run from it, so not plain HTTP."""
        own: str = super()._base_url()
        return own.replace("http://", "https://") if self._mirror is None else f"{self._mirror.rstrip('/')}/"

    def zipfile(self) -> ZipFile:
        note = self.archive.with_suffix(".sha256")
        download(self.sha256_url, note, max_bytes=_MAX_DIGEST_BYTES, retries=self._retries, progress=False)
        published = note.read_text(errors="replace").strip().lower()
        note.unlink()
        if not re.fullmatch(r"[0-9a-f]{64}", published):
            raise InputError(f"{self.sha256_url}: what the server sent is not a SHA-256 digest")
        if not self.archive.exists():
            download(self.url, self.archive, max_bytes=_MAX_BYTES, retries=self._retries)
        if _digest_of(self.archive) != published:
            raise BadZipFile("it does not have its published SHA-256 digest")
        archive = ZipFile(self.archive)
        if self.name not in archive.namelist():
            raise BadZipFile(f"it does not hold {self.name}")
        check_room(self.archive.parent, sum(member.file_size for member in archive.infolist()), "unpacking it")
        return archive


def install_build(build: Build, mirror: str | None, retries: RetryPolicy) -> bool:
    """Returns False, with nothing done, if it is there already."""
    if build.executable.is_file():
        return False
    if build.executable.parent.exists():
        raise InputError(f"{build.executable.parent}: it has lost its player; delete the folder to fetch it again")
    release = _ResumableBuild(build, mirror, retries)
    try:
        with locked(release.archive.parent, f"{build.executable.parent}: another 'envqa data' is already fetching it"):
            release.download()
    except (BadZipFile, zlib.error) as error:
        release.archive.unlink()
        raise InputError(f"{release.url}: {error}; the download was discarded") from None
    except OSError as error:
        raise InputError(f"{error.filename or release.archive}: {error.strerror or error}") from None
    release.archive.unlink(missing_ok=True)
    return True


def _digest_of(file: Path) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        for chunk in iter(partial(stream.read, _CHUNK_BYTES), b""):
            digest.update(chunk)
    return digest.hexdigest()
