"""Drive a simulated robot and watch it localize itself. It also takes the arguments of robot.launch.py.

    ros2 launch landmark_ekf sim.launch.py
    ros2 launch landmark_ekf sim.launch.py nav2:=true
"""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from launch import Action, Event, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription, OpaqueFunction, RegisterEventHandler, Shutdown
from launch.conditions import IfCondition
from launch.event_handlers import OnProcessIO
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

HERE = Path(__file__).parent
NAV2_SERVERS = {
    "controller_server": "nav2_controller",
    "planner_server": "nav2_planner",
    "behavior_server": "nav2_behaviors",
    "bt_navigator": "nav2_bt_navigator",
}
TF_IN_NAMESPACE = [("/tf", "tf"), ("/tf_static", "tf_static")]


def navigation(namespace: str | None) -> list[Action]:
    common = {"namespace": namespace, "remappings": TF_IN_NAMESPACE, "output": "screen"}
    servers = [Node(package=package, executable=name, parameters=[HERE / "sim_nav2.yaml"], **common) for name, package in NAV2_SERVERS.items()]
    manager = Node(
        package="nav2_lifecycle_manager", executable="lifecycle_manager", name="lifecycle_manager_navigation", **common,
        parameters=[{"autostart": True, "node_names": list(NAV2_SERVERS)}],
    )
    return [*servers, manager]


def simulation(context: LaunchContext) -> list[Action]:
    given = dict(context.launch_configurations)
    namespace, nav2 = given["namespace"] or None, IfCondition(given["nav2"]).evaluate(context)
    run = Path(tempfile.mkdtemp(prefix="landmark_ekf_"), "run")
    atexit.register(shutil.rmtree, run.parent)
    robot = Node(
        package="landmark_ekf", executable="ekf_node", name="simulator", namespace=namespace, remappings=TF_IN_NAMESPACE, output="screen",
        arguments=["simulate", os.path.expanduser(given["scenario"]), "--live", "-o", str(run)], on_exit=Shutdown(reason="the simulator has ended"),
    )
    arguments = {"params_file": str(run / "params.yaml"), "map": str(run / "grid.yaml"), "managed": str(nav2), **given, "tf_in_namespace": "true"}
    localizer = PythonLaunchDescriptionSource(str(HERE / ("nav2.launch.py" if nav2 else "robot.launch.py")))
    waiting = [GroupAction([IncludeLaunchDescription(localizer, launch_arguments=arguments.items()), *(navigation(namespace) if nav2 else [])])]

    def start_once_written(_: Event) -> Action | None:
        return waiting.pop() if waiting and run.is_dir() else None

    # The simulator prints a line when it has written the folder.
    return [RegisterEventHandler(OnProcessIO(target_action=robot, on_stdout=start_once_written)), robot]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([GroupAction([
        DeclareLaunchArgument("scenario", default_value="warehouse", description="A built-in scenario of ekf_node simulate, or a YAML file"),
        DeclareLaunchArgument("nav2", default_value="false", description="true to start Nav2, which drives to RViz's 2D Goal Pose"),
        DeclareLaunchArgument("namespace", default_value="", description="Namespace of the nodes, their topics and TF"),
        DeclareLaunchArgument("rviz", default_value="true", description="false to run without RViz"),
        OpaqueFunction(function=simulation),
    ])])
