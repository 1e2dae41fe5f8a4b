from tests.envqa.io.ros.robot.conftest import _utc  # noqa: F401
