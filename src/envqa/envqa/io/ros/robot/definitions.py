"""The types that robots already publish, and the fields of those that ROS itself does not ship."""

from envqa.io.ros.topics import FFMPEG_PACKET, FOXGLOVE_VIDEO, H264_PACKET

ACTION_STATUS = "action_msgs/msg/GoalStatusArray"
ACTION_STATUS_ROS1 = "actionlib_msgs/msg/GoalStatusArray"
DIAGNOSTICS = "/diagnostics"  # a topic, on which envqa's own nodes report too
LOG = "rcl_interfaces/msg/Log"
LOG_ROS1 = "rosgraph_msgs/msg/Log"
GOAL = "geometry_msgs/msg/PoseStamped"
LOCALISATION = "geometry_msgs/msg/PoseWithCovarianceStamped"
TRANSFORMS = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
FIX = "sensor_msgs/msg/NavSatFix"
GRID = "nav_msgs/msg/OccupancyGrid"
TREE_LOG = "nav2_msgs/msg/BehaviorTreeLog"
PLAN_HUB = "plansys2_msgs/msg/ActionExecution"
PLAN_INFO = "plansys2_msgs/msg/ActionExecutionInfo"

_TIME = "builtin_interfaces/Time"
_CHANGE = f"{_TIME} timestamp\nstring node_name\n{{}}string previous_status\nstring current_status\n"
_DETECTION = "std_msgs/Header header\nvision_msgs/ObjectHypothesisWithPose[] results\nvision_msgs/{} bbox\nstring id\n"
_VISION = {
    "Detection2DArray": "std_msgs/Header header\nvision_msgs/Detection2D[] detections\n",
    "Detection3DArray": "std_msgs/Header header\nvision_msgs/Detection3D[] detections\n",
    "Detection2D": _DETECTION.format("BoundingBox2D"),
    "Detection3D": _DETECTION.format("BoundingBox3D"),
    "ObjectHypothesisWithPose": "vision_msgs/ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose\n",
    "ObjectHypothesis": "string class_id\nfloat64 score\n",
    "BoundingBox2D": "vision_msgs/Pose2D center\nfloat64 size_x\nfloat64 size_y\n",
    "BoundingBox3D": "geometry_msgs/Pose center\ngeometry_msgs/Vector3 size\n",
    "Pose2D": "vision_msgs/Point2D position\nfloat64 theta\n",
    "Point2D": "float64 x\nfloat64 y\n",
    "LabelInfo": "std_msgs/Header header\nvision_msgs/VisionClass[] class_map\nfloat32 threshold\n",
    "VisionClass": "uint16 class_id\nstring class_name\n",
}

# For bags without definitions: each type's layouts, newest first.
FALLBACK_DEFINITIONS: dict[str, list[str]] = {
    **{f"vision_msgs/msg/{name}": [text] for name, text in _VISION.items()},
    FOXGLOVE_VIDEO: [f"{_TIME} timestamp\nstring frame_id\nuint8[] data\nstring format\n"],
    FFMPEG_PACKET: [
        "std_msgs/Header header\nint32 width\nint32 height\nstring encoding\nuint64 pts\nuint8 flags\n"
        "bool is_bigendian\nuint8[] data\n"
    ],
    H264_PACKET: ["std_msgs/Header header\nint64 seq\nuint8[] data\n"],
    TREE_LOG: [f"{_TIME} timestamp\nnav2_msgs/BehaviorTreeStatusChange[] event_log\n"],
    "nav2_msgs/msg/BehaviorTreeStatusChange": [_CHANGE.format("uint16 uid\n"), _CHANGE.format("")],
    PLAN_HUB: [
        "int16 type\nstring node_id\nstring action\nstring[] arguments\nbool success\nfloat32 completion\n"
        "string status\n"
    ],
    PLAN_INFO: [
        f"int8 status\n{_TIME} start_stamp\n{_TIME} status_stamp\nstring action_full_name\nstring action\n"
        "string[] arguments\nbuiltin_interfaces/Duration duration\nfloat32 completion\nstring message_status\n"
    ],
}
