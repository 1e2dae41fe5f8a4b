"""One file over HTTP, resumed after any interruption."""

import re
import shutil
import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse, InvalidURL
from pathlib import Path
from typing import Never
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from tqdm import tqdm

from envqa.records import InputError

_CHUNK_BYTES = 2**20
_PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504}
_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")


@dataclass(frozen=True, slots=True)
class RetryPolicy:
    timeout: float = 30.0  # seconds of silence that end an attempt
    attempts: int = 5  # in a row that get no further
    pause: float = 1.0  # seconds after the first of them; it doubles each time


class _InterruptedError(Exception):
    """Worth another attempt."""


def download(url: str, target: Path, *, max_bytes: int, retries: RetryPolicy, progress: bool = True) -> None:
    """Fetch `url`. The target appears only once it is whole; until then the bytes wait beside it."""
    if not url.lower().startswith(("http://", "https://")):
        raise InputError(f"{url}: not an http:// or https:// address")
    part = _Part(target, url)
    furthest, failures = part.size, 0
    with tqdm(desc=target.name, unit="B", unit_scale=True, disable=not progress) as bar:
        while True:
            try:
                _attempt(url, part, max_bytes, retries.timeout, bar)
                return part.finish()
            except _InterruptedError as cause:
                failures = 1 if part.size > furthest else failures + 1
                furthest = max(furthest, part.size)
                if failures >= retries.attempts:
                    message = f"{url}: {cause}; gave up after {failures} attempts. Run the command again to resume"
                    raise InputError(message) from None
                time.sleep(retries.pause * 2 ** (failures - 1))


class _Part:
    """The bytes so far, and a note of which version of which address they are from."""

    def __init__(self, target: Path, url: str) -> None:
        self.path = target.with_name(target.name + ".part")
        self._note = target.with_name(target.name + ".part.from")
        self._target = target
        self._url = url

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    @property
    def version(self) -> str:
        """Empty where the rest of the file could not be told from that of another."""
        url, _, version = (self._note.read_text(errors="replace") if self._note.exists() else "").partition("\n")
        return version if url == self._url else ""

    def restart(self, version: str = "") -> None:
        self.path.write_bytes(b"")
        self._note.write_text(f"{self._url}\n{version}")

    def finish(self) -> None:
        self.path.replace(self._target)
        self._note.unlink()


def _attempt(url: str, part: _Part, max_bytes: int, timeout: float, bar: "tqdm[Never]") -> None:
    resume = {"Range": f"bytes={part.size}-", "If-Range": part.version} if part.size and part.version else {}
    with _open(url, resume, timeout) as response:
        total = _prepare(part, response)
        if total is not None:
            _check_size(url, total, max_bytes)
            check_room(part.path.parent, total - part.size, url)
        if response.status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        bar.reset(total)
        bar.n = bar.last_print_n = bar.initial = part.size
        with part.path.open("ab") as file:
            while chunk := _receive(response.read1):
                _check_size(url, file.tell() + len(chunk), max_bytes)
                file.write(chunk)
                bar.update(len(chunk))
    if total is not None and part.size != total:
        raise _InterruptedError(f"the connection closed after {part.size} of {total} bytes")


def _open(url: str, headers: dict[str, str], timeout: float) -> HTTPResponse | HTTPError:
    try:
        response: HTTPResponse = urlopen(Request(url, headers={"User-Agent": "envqa", **headers}), timeout=timeout)
    except HTTPError as error:
        if headers and error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return error
        error.close()
        answer = " ".join(f"the server answered {error.code} {error.reason}".split())
        if error.code in _PASSING_STATUSES:
            raise _InterruptedError(answer) from None
        raise InputError(f"{url}: {answer}; --url names a mirror") from None
    except (ValueError, InvalidURL) as error:
        raise InputError(f"{url}: not a usable address ({error})") from None
    except (OSError, HTTPException) as error:
        cause = error.reason if isinstance(error, URLError) else error
        if isinstance(cause, ssl.SSLCertVerificationError):
            raise InputError(f"{url}: the server's certificate is not trusted ({cause.verify_message})") from None
        raise _InterruptedError(f"no answer ({cause})") from None
    return response


def _prepare(part: _Part, response: HTTPResponse | HTTPError) -> int | None:
    """Make the part ready for the response's body. Returns the whole file's size, if the server states it."""
    stated_range = response.headers.get("Content-Range", "")
    if response.status == HTTPStatus.OK:
        tag = response.headers.get("ETag", "")
        part.restart(tag if tag.startswith('"') else response.headers.get("Last-Modified", ""))  # no weak tags
        length = response.headers.get("Content-Length", "")
        return int(length) if length.isdecimal() else None
    if stated_range == f"bytes */{part.size}":  # the last run stopped just before renaming it
        return part.size
    if (rest := _CONTENT_RANGE.fullmatch(stated_range)) and int(rest[1]) == part.size:
        return int(rest[2])
    part.restart()
    raise _InterruptedError("the server sent another part of the file than was asked for")


def _receive(read: Callable[[int], bytes]) -> bytes:
    try:
        return read(_CHUNK_BYTES)
    except (OSError, HTTPException) as error:
        raise _InterruptedError(f"the connection broke ({error})") from None


def _check_size(url: str, size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise InputError(f"{url}: larger than the limit of {_readable(max_bytes)}, so it is not the expected file")


def check_room(folder: Path, needed: int, purpose: str) -> None:
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise InputError(f"{folder}: {_readable(free)} is free, and {purpose} needs {_readable(needed)}")


def _readable(size: int) -> str:
    return tqdm.format_sizeof(size, "B")
