"""The recorder and QA nodes, beside a robot that is already running."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument("namespace", default_value="", description="Moves all topics and services"),
        DeclareLaunchArgument(
            "memory", default_value="", description="The memory file; empty: as in params_file, or in ROS_HOME"
        ),
        DeclareLaunchArgument(
            "simulated", default_value="false", description="The robot is a simulator, whose default memory is sim.db"
        ),
        DeclareLaunchArgument(
            "robot", default_value="", description="A YAML file of the robot's places, and the steps in its topics"
        ),
        DeclareLaunchArgument(
            "lm_server", default_value="", description="An OpenAI-compatible server that reads doubtful questions"
        ),
        DeclareLaunchArgument("lm_model", default_value="", description="The language model on lm_server"),
        DeclareLaunchArgument(
            "params_file",
            default_value=PathJoinSubstitution([FindPackageShare("envqa"), "config", "envqa.yaml"]),
            description="The parameters that are not launch arguments",
        ),
        DeclareLaunchArgument("use_sim_time", default_value="false", description="Follow /clock, as in a bag replay"),
        DeclareLaunchArgument("log_level", default_value="info", description="debug, info, warn, error or fatal"),
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nodes)])


def nodes(context: LaunchContext) -> list[Node]:
    parameters = {
        name: ParameterValue(LaunchConfiguration(name), value_type=bool) for name in ("use_sim_time", "simulated")
    }
    for name in ("memory", "robot", "lm_server", "lm_model"):
        if context.launch_configurations[name]:  # an empty one would override the parameter file's
            parameters[name] = ParameterValue(LaunchConfiguration(name), value_type=str)
    return [
        Node(
            package="envqa",
            executable=name,
            namespace=LaunchConfiguration("namespace"),
            parameters=[LaunchConfiguration("params_file"), parameters],
            ros_arguments=["--log-level", LaunchConfiguration("log_level")],
            output="screen",
        )
        for name in ("recorder", "qa")
    ]
