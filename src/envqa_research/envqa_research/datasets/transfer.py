"""One file over HTTP, resumed after any interruption."""

import shutil
import time
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import requests
from tqdm import tqdm
from typing_extensions import Never

from envqa.records import InputError

_CHUNK_BYTES = 2**16
_PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504}


@dataclass(frozen=True, slots=True)
class RetryPolicy:
    timeout: float = 30.0  # seconds of silence that end an attempt
    attempts: int = 5  # in a row that get no further
    pause: float = 1.0  # seconds after the first of them; it doubles each time


def download(url: str, target: Path, *, max_bytes: int, retries: RetryPolicy, progress: bool = True) -> None:
    """Fetch `url`. The target appears only once it is whole; until then the bytes wait beside it."""
    part, note = (target.with_name(target.name + suffix) for suffix in (".part", ".part.from"))
    furthest, failures = _size_of(part), 0
    with tqdm(desc=target.name, unit="B", unit_scale=True, disable=not progress) as bar:
        while True:
            try:
                _attempt(url, part, note, max_bytes, retries.timeout, bar)
                break
            except ValueError as error:
                raise InputError(f"{url}: not a usable http:// or https:// address ({error})") from None
            except requests.RequestException as error:
                failures = 1 if _size_of(part) > furthest else failures + 1
                furthest = max(furthest, _size_of(part))
                if failures >= retries.attempts:
                    advice = f"gave up after {failures} attempts. Run the command again to resume"
                    raise InputError(f"{url}: {_root_of(error)}; {advice}") from None
                time.sleep(retries.pause * 2 ** (failures - 1))
    part.replace(target)
    note.unlink()


def _attempt(url: str, part: Path, note: Path, max_bytes: int, timeout: float, bar: "tqdm[Never]") -> None:
    """`note` says which version of which address the part is from, so that halves of two files are never joined."""
    origin, _, version = (note.read_text(errors="replace") if note.exists() else "").partition("\n")
    start = _size_of(part) if origin == url and version else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-", "If-Range": version} if start else {})
    with requests.get(url, headers=headers, timeout=timeout, stream=True) as response:
        stated_range, length = response.headers.get("Content-Range", ""), response.headers.get("Content-Length", "")
        if start and stated_range == f"bytes */{start}":  # the last run stopped just before renaming it
            return
        if response.status_code == HTTPStatus.OK:
            tag = response.headers.get("ETag", "")
            version = tag if tag.startswith('"') else response.headers.get("Last-Modified", "")  # no weak tags
            part.write_bytes(b"")
            note.write_text(f"{url}\n{version}")
            start, total = 0, length
        elif start and stated_range.startswith(f"bytes {start}-"):
            total = stated_range.rpartition("/")[2]
        elif start and response.status_code in (HTTPStatus.PARTIAL_CONTENT, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE):
            part.unlink()
            raise requests.RequestException("the server sent another part of the file than was asked for")
        else:
            answer = f"the server answered {response.status_code} {response.reason}"
            if response.status_code in _PASSING_STATUSES:
                raise requests.RequestException(answer)
            raise InputError(f"{url}: {answer}; --url names a mirror")
        size = int(total) if total.isdecimal() else 0
        _check_size(url, size, max_bytes)
        check_room(part.parent, size - start, url)
        bar.reset(size)
        bar.n = bar.last_print_n = bar.initial = start
        with part.open("ab") as file:
            for chunk in response.iter_content(_CHUNK_BYTES):
                _check_size(url, file.tell() + len(chunk), max_bytes)
                bar.update(file.write(chunk))
    if _size_of(part) < size:
        raise requests.RequestException(f"the connection closed after {_size_of(part)} of {size} bytes")


def _size_of(part: Path) -> int:
    return part.stat().st_size if part.exists() else 0


def _root_of(error: BaseException) -> BaseException:
    """requests wraps a plain cause, such as a refused connection, in several errors of its own."""
    return _root_of(error.__context__) if error.__context__ else error


def _check_size(url: str, size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise InputError(f"{url}: larger than the limit of {_readable(max_bytes)}, so it is not the expected file")


def check_room(folder: Path, needed: int, purpose: str) -> None:
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise InputError(f"{folder}: {_readable(free)} is free, and {purpose} needs {_readable(needed)}")


def _readable(size: int) -> str:
    return tqdm.format_sizeof(size, "B")
