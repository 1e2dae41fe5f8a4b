"""Replays bags to the recorder, asks the QA node, scores the answers and stops."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, IncludeLaunchDescription, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.substitutions import ExecutableInPackage, FindPackageShare

OPTIONS = ("suite", "answerer", "questions", "per_type", "seed", "out", "namespace")


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument("bags", description="A bag, or a folder of them"),
        DeclareLaunchArgument(
            "suite", default_value="dechant", choices=["dechant", "envqa"], description="Whose questions and scores"
        ),
        DeclareLaunchArgument("answerer", default_value="log", description="Who answers"),
        DeclareLaunchArgument("questions", default_value="", description="A question file; empty: generate them"),
        DeclareLaunchArgument("per_type", default_value="4", description="Questions of each type for an episode"),
        DeclareLaunchArgument("seed", default_value="0", description="Varies the questions"),
        DeclareLaunchArgument("out", default_value="envqa_eval", description="The folder for the reports"),
        # These two keep the replay out of a robot's own memory.
        DeclareLaunchArgument("namespace", default_value="envqa_eval", description="Moves all topics and services"),
        DeclareLaunchArgument(
            "memory",
            default_value=PathJoinSubstitution([LaunchConfiguration("out"), "memory.db"]),
            description="The memory that the replay fills",
        ),
    ]
    # It also declares robot, lm_server, lm_model, params_file, use_sim_time and log_level.
    recorder_and_qa = IncludeLaunchDescription(
        PathJoinSubstitution([FindPackageShare("envqa"), "launch", "robot_qa.launch.py"])
    )
    return LaunchDescription([*arguments, recorder_and_qa, OpaqueFunction(function=replay)])


def replay(context: LaunchContext) -> list[ExecuteProcess]:
    values = context.launch_configurations
    options = [f"--{name.replace('_', '-')}={values[name]}" for name in OPTIONS if values[name] or name == "namespace"]
    command = [ExecutableInPackage("replay", "envqa"), *options, "--", values["bags"]]
    return [ExecuteProcess(cmd=command, name="replay", output="screen", on_exit=stop)]


def stop(event: ProcessExited, context: LaunchContext) -> Shutdown:
    if event.returncode and not context.is_shutdown:
        raise RuntimeError(f"the evaluation failed with status {event.returncode}")  # so that `ros2 launch` fails too
    return Shutdown(reason="the evaluation has finished")
