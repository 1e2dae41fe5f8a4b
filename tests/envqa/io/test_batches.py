"""An import holds the write lock for longer only while nothing else writes."""

import pytest

from envqa.io.importer import import_paths
from envqa.records import Note
from envqa.records.timeline import StepFilter
from envqa.store import Store


@pytest.mark.parametrize(("is_shared", "largest"), [(False, 50), (True, 10)])
def test_batches_grow_unless_another_program_writes(is_shared, largest, tmp_path, monkeypatch):
    monkeypatch.setattr("envqa.io.importer._FEWEST_RECORDS", 10)
    monkeypatch.setattr("envqa.io.importer._MOST_RECORDS", 50)
    log, sizes = tmp_path / "log.csv", []
    log.write_text("start,action\n" + "".join(f"{1_700_000_000 + n},knock\n" for n in range(300)))

    class Watched(Store):
        def write(self, records):
            sizes.append(len(records))
            if is_shared and not self.connection.in_transaction:
                recorder.write([Note(stamp=len(sizes), text="still here")])
            return super().write(records)

    with Watched(tmp_path / "m.db") as memory, Store(tmp_path / "m.db") as recorder:
        import_paths([log], memory)
        assert (max(sizes), memory.count_steps(StepFilter())) == (largest, 300)
