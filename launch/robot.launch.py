"""Run ekf_node beside a robot's drivers. The other launch files include this one.

    ros2 launch landmark_ekf robot.launch.py landmark_map:=landmarks.csv odom_topic:=/wheel/odom
"""

import os

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction
from launch.conditions import IfCondition
from launch_ros.actions import Node

# An empty argument leaves the setting to the parameter file.
ARGUMENTS = {
    "params_file": ("", "Parameter file of ekf_node"),
    "ekf_params_file": ("", "The same, in its place, for a launch file in which params_file is Nav2's"),
    "landmark_map": ("", "Landmark map, CSV or YAML"),
    "initial_pose": ("", "[x, y, yaw] in the map; without it the robot finds itself"),
    "state_file": ("", "File that keeps the pose and the calibration between runs"),
    "use_sim_time": ("", "true to keep time by /clock"),
    "odom_topic": ("", "Topic of the odometry"),
    "imu_topic": ("", "Topic of the IMU"),
    "landmarks_topic": ("", "Topic of the sightings"),
    "pose_topic": ("ekf_pose", "Topic of the estimated pose"),
    "namespace": ("", "Namespace of the node and its topics"),
    "tf_in_namespace": ("false", "true to move /tf and /tf_static into the namespace, as Nav2 does"),
    "managed": ("false", "true to wait for a lifecycle manager"),
    "log_level": ("info", "debug, info, warn or error"),
    "rviz": ("false", "true to start RViz"),
    "rviz_config": (os.path.join(os.path.dirname(__file__), "ekf.rviz"), "RViz's set-up"),
}


def nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations

    def enabled(name: str) -> bool:
        return IfCondition(given[name] or "false").evaluate(context)

    # Not Node(parameters=...), which skips a missing file with only a warning.
    arguments = ["--log-level", given["log_level"]]
    if params_file := given["ekf_params_file"] or given["params_file"]:
        arguments += ["--params-file", os.path.expanduser(params_file)]
    parameters = {name: given[name] for name in ("initial_pose", "use_sim_time")}
    parameters |= {f"sensors.{name}.topic": given[f"{name}_topic"] for name in ("odom", "imu", "landmarks")}
    parameters |= {name: os.path.expanduser(given[name]) for name in ("landmark_map", "state_file")}
    parameters["autostart"] = "false" if enabled("managed") else ""
    for name, value in parameters.items():
        if value:
            arguments += ["-p", f"{name}:={value}"]

    remappings = [("ekf_pose", given["pose_topic"])]
    if enabled("tf_in_namespace"):
        remappings += [("/tf", "tf"), ("/tf_static", "tf_static")]
    common = {"namespace": given["namespace"] or None, "remappings": remappings, "output": "screen"}

    actions = [Node(package="landmark_ekf", executable="ekf_node", ros_arguments=arguments, **common)]
    if enabled("rviz"):
        view = os.path.expanduser(given["rviz_config"])
        sim_time = [{"use_sim_time": enabled("use_sim_time")}] if given["use_sim_time"] else []
        actions.append(Node(package="rviz2", executable="rviz2", arguments=["-d", view], parameters=sim_time, **common))
    return actions


def generate_launch_description() -> LaunchDescription:
    declared = [DeclareLaunchArgument(name, default_value=default, description=text) for name, (default, text) in ARGUMENTS.items()]
    # The group keeps these defaults from the files that are included after this one. An empty params_file breaks Nav2's.
    return LaunchDescription([GroupAction([*declared, OpaqueFunction(function=nodes)])])
