from tests.envqa.nodes.conftest import client, memory_path  # noqa: F401
