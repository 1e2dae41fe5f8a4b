"""A stack that knows nothing of envqa, heard by the recorder."""

from action_msgs.msg import GoalStatus, GoalStatusArray
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import MapMetaData, OccupancyGrid
from rcl_interfaces.msg import Log
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_action_status_default
from std_msgs.msg import Empty

from envqa.nodes.supervisor import Nodes
from envqa.records.timeline import Span
from envqa.store import Store
from tests.conftest import ROOT
from tests.envqa.io.ros.robot.traffic import ABORTED, ERROR, EXECUTING, INFO, Recording
from tests.envqa.nodes.support import deliver


def test_a_failed_goal_with_its_target_cause_collision_and_place(client, memory_path):
    create = client.node.create_publisher
    status = create(GoalStatusArray, "navigate_to_pose/_action/status", qos_profile_action_status_default)
    log, collisions = create(Log, "/rosout", 10), create(Empty, "/collision_event", 10)
    poses = create(PoseWithCovarianceStamped, "amcl_pose", 10)
    pose = PoseWithCovarianceStamped()
    pose.header.frame_id, pose.header.stamp.sec, pose.pose.pose.position.x = "map", 462, 4.0  # in simulated time
    begins = "Begin navigating from current location (0.00, 0.00) to (9.00, 0.00)"

    with Nodes({"recorder": {"memory": str(memory_path), "robot": str(ROOT / "config" / "robot.example.yaml")}}):
        deliver(client, status, log, collisions, poses)
        status.publish(GoalStatusArray(status_list=[GoalStatus(status=EXECUTING)]))
        log.publish(Log(level=INFO, name="bt_navigator", msg=begins))
        poses.publish(pose)
        collisions.publish(Empty())
        deliver(client, status, log, collisions, poses)
        with Store(memory_path) as memory:
            assert Recording(memory).says("where are you going?") == "loading_bay"
        log.publish(Log(level=ERROR, name="controller_server", msg="Failed to make progress"))
        status.publish(GoalStatusArray(status_list=[GoalStatus(status=ABORTED)]))
        deliver(client, status, log)

    with Store(memory_path) as memory:
        recording = Recording(memory)
        assert recording.story == ["navigate loading_bay: failed", "collide: succeeded"]
        assert recording.says("why did you fail?") == "controller_server: Failed to make progress"
        assert recording.says("where were you when you collided?") == "kitchen"
        assert abs(recording.poses[0].stamp - recording.steps[0].start) < 60 * 10**9


def test_a_stamped_pose_and_a_map_that_was_published_before_the_recorder_began(client, memory_path):
    create, latched = client.node.create_publisher, QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    poses, maps, pose = create(PoseStamped, "robot_pose", 10), create(OccupancyGrid, "map", latched), PoseStamped()
    pose.header.frame_id, pose.pose.position.x = "map", 4.0
    maps.publish(OccupancyGrid(info=MapMetaData(resolution=0.5, width=2, height=1), data=[0, 100]))

    with Nodes({"recorder": {"memory": str(memory_path)}}):
        deliver(client, poses, maps)
        poses.publish(pose)
        deliver(client, poses)

    with Store(memory_path) as memory:
        assert Recording(memory).says("where are you?") == "4.00,0.00"
        assert memory.map(Span()).resolution == 0.5
