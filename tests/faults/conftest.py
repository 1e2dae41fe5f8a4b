from tests.cli.conftest import envqa  # noqa: F401
from tests.nodes.conftest import client, memory_path  # noqa: F401
