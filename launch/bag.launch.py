"""Play a bag into ekf_node and watch it in RViz. It also takes the arguments of robot.launch.py.

    ros2 launch landmark_ekf bag.launch.py bag:=drive/ landmark_map:=landmarks.csv
"""

from pathlib import Path

import yaml
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, GroupAction, IncludeLaunchDescription, OpaqueFunction, TimerAction
from launch.conditions import IfCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource


def has_clock(bag: Path) -> bool:
    metadata = bag / "metadata.yaml"
    if not metadata.is_file():
        return False
    topics = yaml.safe_load(metadata.read_text())["rosbag2_bagfile_information"]["topics_with_message_count"]
    return any(t["topic_metadata"]["name"] == "/clock" and t["message_count"] for t in topics)


def player(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    bag = Path(given["bag"]).expanduser()
    if not bag.exists():
        raise FileNotFoundError(f"there is no bag at {bag}")
    command = ["ros2", "bag", "play", str(bag), "--rate", given["rate"], "--disable-keyboard-controls"]
    if not has_clock(bag):  # The stamps in a simulator's bag follow its own clock.
        command += ["--clock", "100"]
    if IfCondition(given["loop"]).evaluate(context):
        command.append("--loop")
    # The node and RViz get a head start. The player's own --delay would run the clock ahead, and then set it back.
    return [TimerAction(period=2.0, actions=[ExecuteProcess(cmd=command, output="screen")])]


def generate_launch_description() -> LaunchDescription:
    robot = PythonLaunchDescriptionSource(str(Path(__file__).with_name("robot.launch.py")))
    return LaunchDescription([GroupAction([
        DeclareLaunchArgument("bag", description="rosbag2 folder or file"),
        DeclareLaunchArgument("rate", default_value="1", description="Speed, as a multiple of real time"),
        DeclareLaunchArgument("loop", default_value="false", description="true to play the bag again and again"),
        DeclareLaunchArgument("rviz", default_value="true", description="false to run without RViz"),
        OpaqueFunction(function=player),
        IncludeLaunchDescription(robot, launch_arguments={"use_sim_time": "true"}.items()),
    ])])
