"""The types that robots already publish, and the fields of those that ROS itself does not ship."""

ACTION_STATUS = "action_msgs/msg/GoalStatusArray"
ACTION_STATUS_ROS1 = "actionlib_msgs/msg/GoalStatusArray"
DIAGNOSTICS = "/diagnostics"  # a topic, on which envqa's own nodes report too
LOG = "rcl_interfaces/msg/Log"
LOG_ROS1 = "rosgraph_msgs/msg/Log"
GOAL = "geometry_msgs/msg/PoseStamped"
LOCALISATION = "geometry_msgs/msg/PoseWithCovarianceStamped"
TREE_LOG = "nav2_msgs/msg/BehaviorTreeLog"
PLAN_HUB = "plansys2_msgs/msg/ActionExecution"
PLAN_INFO = "plansys2_msgs/msg/ActionExecutionInfo"

_TIME = "builtin_interfaces/Time"
_CHANGE = f"{_TIME} timestamp\nstring node_name\n{{}}string previous_status\nstring current_status\n"

# For bags without definitions: each type's layouts, newest first.
FALLBACK_DEFINITIONS: dict[str, list[str]] = {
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
