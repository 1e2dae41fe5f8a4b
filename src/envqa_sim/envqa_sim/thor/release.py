"""A build as AI2-THOR publishes it."""

from collections.abc import Callable
from pathlib import Path
from zipfile import ZipFile

import ai2thor.build

from envqa_sim.thor.builds import Build


class Release(ai2thor.build.Build):
    """`download` installs it. `fetch` replaces ai2thor's own transfer, which has no time-out and starts over if cut."""

    def __init__(self, build: Build, mirror: str | None, fetch: Callable[["Release"], ZipFile]) -> None:
        super().__init__(build.platform, ai2thor.build.COMMIT_ID, False, str(build.executable.parents[1]))
        self._mirror, self._fetch = mirror, fetch
        self.archive = Path(self.tmp_dir) / f"{self.name}.zip"

    def zipfile(self) -> ZipFile:
        return self._fetch(self)

    def _base_url(self) -> str:
        """Not plain HTTP, since a program is about to be run from it."""
        own: str = super()._base_url()
        return own.replace("http://", "https://") if self._mirror is None else f"{self._mirror.rstrip('/')}/"
