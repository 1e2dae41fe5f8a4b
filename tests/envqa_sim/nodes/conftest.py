from tests.envqa.nodes.conftest import _isolated, client, memory_path  # noqa: F401
