"""A simulated robot, with the recorder and QA nodes."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, Shutdown
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(
            "sim",
            default_value="auto",
            choices=["auto", "thor", "embedded"],
            description="auto takes AI2-THOR once `envqa data thor` has fetched it, else the embedded simulator",
        ),
        DeclareLaunchArgument(
            "script",
            default_value="generated",
            description="What to play: a file, a folder, generated[:KIND[:COUNT]], or none",
        ),
        DeclareLaunchArgument("scenes", default_value="", description="A folder of iTHOR room metadata"),
        DeclareLaunchArgument("seed", default_value="0", description="Varies generated episodes and the look of rooms"),
        DeclareLaunchArgument("depth", default_value="false", description="Also publish depth images"),
        DeclareLaunchArgument("masks", default_value="false", description="Also publish instance masks"),
        DeclareLaunchArgument("tf", default_value="false", description="Also publish tf and tf_static"),
    ]
    # It also declares namespace, memory, robot, lm_server, lm_model, params_file, use_sim_time and log_level.
    recorder_and_qa = IncludeLaunchDescription(
        PathJoinSubstitution([FindPackageShare("envqa"), "launch", "robot_qa.launch.py"]),
        launch_arguments=[("simulated", "true")],
    )
    types = {"sim": str, "script": str, "scenes": str, "seed": int}
    types |= dict.fromkeys(("depth", "masks", "tf", "use_sim_time"), bool)
    simulator = Node(
        package="envqa",
        executable="sim",
        namespace=LaunchConfiguration("namespace"),
        parameters=[
            LaunchConfiguration("params_file"),
            {name: ParameterValue(LaunchConfiguration(name), value_type=kind) for name, kind in types.items()},
        ],
        ros_arguments=["--log-level", LaunchConfiguration("log_level")],
        output="screen",
        # Status 2 is a refused set-up, such as a mistyped script. After a crash, the memory can still be asked.
        on_exit=lambda event, _: Shutdown(reason="the simulator refused its set-up") if event.returncode == 2 else None,
    )
    return LaunchDescription([*arguments, recorder_and_qa, simulator])
