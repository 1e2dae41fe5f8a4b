import psutil

from envqa.answering.loading import ModelSettings
from envqa.io.importer import import_paths
from envqa.nodes.indexer import Indexer
from envqa.nodes.supervisor import Nodes
from envqa.records.answers import Question
from envqa.store import Store
from tests.conftest import NEEDS_TORCH
from tests.envqa.io.sample import write_bag
from tests.envqa.nodes.support import until

pytestmark = NEEDS_TORCH


def test_the_qa_node_indexes_a_memory_that_appears_later_and_its_indexer_dies_with_it(client, memory_path, tmp_path):
    with Nodes({"qa": {"memory": str(memory_path), "t5_checkpoint": "absent"}}) as nodes:
        client.wait_for_qa(120)
        qa = psutil.Process(nodes.processes["qa"].pid)
        (indexer,) = qa.children()
        assert not memory_path.exists()
        with Store(memory_path) as memory:
            import_paths([write_bag(tmp_path / "bag")], memory)
            assert client.ask(Question("Did you pick up the mug?")).answer == "yes"
            until(lambda: memory.vectors(ModelSettings().search_model).counts() == (2, 2), seconds=500)
        assert indexer.nice() > qa.nice()
        qa.kill()
        until(lambda: not indexer.is_running() or indexer.status() == psutil.STATUS_ZOMBIE)


def test_an_indexer_without_weights_says_once_what_to_fetch(tmp_path):
    import_paths([write_bag(tmp_path / "bag")], Store(tmp_path / "m.db"))
    warnings = []
    indexer = Indexer(tmp_path / "m.db", ModelSettings(search_model=str(tmp_path)), warnings.append)
    until(lambda: indexer.watch() or warnings, seconds=500)
    indexer.watch()
    assert len(warnings) == 1 and "hf download" in warnings[0]
