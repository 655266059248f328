"""Watch a simulated robot localize itself in a warehouse. It also takes rate, loop and rviz of bag.launch.py.

    ros2 launch landmark_ekf demo.launch.py
"""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource


def generate_launch_description() -> LaunchDescription:
    here = Path(__file__).parent
    warehouse = here.parent / "bags" / "warehouse"
    recording = {"bag": str(warehouse / "bag"), "params_file": str(warehouse / "params.yaml")}
    return LaunchDescription([GroupAction([
        DeclareLaunchArgument("loop", default_value="true", description="false to play the drive once"),
        IncludeLaunchDescription(PythonLaunchDescriptionSource(str(here / "bag.launch.py")), launch_arguments=recording.items()),
    ])])
