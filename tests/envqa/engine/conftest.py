from tests.envqa.english.conftest import berlin, hospital, kitchen

__all__ = ["berlin", "hospital", "kitchen"]
