"""Localize for Nav2, in place of nav2_bringup's localization_launch.py. It also takes the arguments of robot.launch.py.

    ros2 launch landmark_ekf nav2.launch.py map:=grid.yaml landmark_map:=landmarks.csv
    ros2 launch nav2_bringup navigation_launch.py

The landmarks must be given in the frame of the grid.
"""

from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription, OpaqueFunction
from launch.conditions import IfCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node


def map_server(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    sim_time = {"use_sim_time": IfCondition(given["use_sim_time"]).evaluate(context)} if given["use_sim_time"] else {}
    managed = ["map_server", "ekf_node"] if IfCondition(given["managed"]).evaluate(context) else ["map_server"]
    common = {"namespace": given["namespace"] or None, "output": "screen"}
    return [
        Node(
            package="nav2_map_server", executable="map_server", name="map_server", **common,
            parameters=[{**sim_time, "yaml_filename": str(Path(given["map"]).expanduser().absolute())}],
        ),
        # Nav2's RViz panel looks for a manager of this name.
        Node(
            package="nav2_lifecycle_manager", executable="lifecycle_manager", name="lifecycle_manager_localization", **common,
            parameters=[{**sim_time, "autostart": True, "node_names": managed}],
        ),
    ]


def generate_launch_description() -> LaunchDescription:
    robot = PythonLaunchDescriptionSource(str(Path(__file__).with_name("robot.launch.py")))
    return LaunchDescription([GroupAction([
        DeclareLaunchArgument("map", description="YAML file of the occupancy grid"),
        DeclareLaunchArgument("namespace", default_value="", description="Namespace of the nodes and their topics"),
        DeclareLaunchArgument("use_sim_time", default_value="", description="true to keep time by /clock; empty leaves it to the parameter file"),
        DeclareLaunchArgument("managed", default_value="false", description="true to put ekf_node under the lifecycle manager too"),
        DeclareLaunchArgument("rviz_config", default_value=str(Path(__file__).with_name("nav2.rviz")), description="RViz's set-up"),
        IncludeLaunchDescription(robot, launch_arguments={"pose_topic": "amcl_pose", "tf_in_namespace": "true"}.items()),
        OpaqueFunction(function=map_server),
    ])])
