"""AI2-THOR's Unity build, put where ai2thor looks for it."""

import hashlib
import re
import zlib
from functools import partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from envqa.records import InputError
from envqa_research.datasets.staging import locked
from envqa_research.datasets.transfer import RetryPolicy, check_room, download
from envqa_sim.thor.builds import Build
from envqa_sim.thor.release import Release

_MAX_BYTES = 5 * 10**9
_MAX_DIGEST_BYTES = 10**6
_CHUNK_BYTES = 2**20


def install_build(build: Build, mirror: str | None, retries: RetryPolicy) -> bool:
    """Returns False, with nothing done, if it is there already."""
    if build.executable.is_file():
        return False
    if build.executable.parent.exists():
        raise InputError(f"{build.executable.parent}: it has lost its player; delete the folder to fetch it again")
    release = Release(build, mirror, partial(_checked_archive, retries))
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


def _checked_archive(retries: RetryPolicy, release: Release) -> ZipFile:
    note = release.archive.with_suffix(".sha256")
    download(release.sha256_url, note, max_bytes=_MAX_DIGEST_BYTES, retries=retries, progress=False)
    published = note.read_text(errors="replace").strip().lower()
    note.unlink()
    if not re.fullmatch(r"[0-9a-f]{64}", published):
        raise InputError(f"{release.sha256_url}: what the server sent is not a SHA-256 digest")
    if not release.archive.exists():
        download(release.url, release.archive, max_bytes=_MAX_BYTES, retries=retries)
    if _digest_of(release.archive) != published:
        raise BadZipFile("it does not have its published SHA-256 digest")
    archive = ZipFile(release.archive)
    if release.name not in archive.namelist():
        raise BadZipFile(f"it does not hold {release.name}")
    check_room(release.archive.parent, sum(member.file_size for member in archive.infolist()), "unpacking it")
    return archive


def _digest_of(file: Path) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        for chunk in iter(partial(stream.read, _CHUNK_BYTES), b""):
            digest.update(chunk)
    return digest.hexdigest()
