from tests.language.conftest import berlin, hospital, kitchen

__all__ = ["berlin", "hospital", "kitchen"]
