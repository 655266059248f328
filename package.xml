<?xml version="1.0"?>
<package format="3">
  <name>landmark_ekf</name>
  <version>0.1.0</version>
  <description>
    A self-calibrating Kalman filter that localizes a robot from odometry, an IMU and landmarks.
    Building it needs Go 1.26 or later.
  </description>
  <maintainer email="maintainers@landmark-ekf.example">The landmark_ekf project</maintainer>
  <license>Unspecified</license>

  <buildtool_depend condition="$ROS_VERSION != 1">ament_cmake</buildtool_depend>
  <!-- Older than we need, but from 1.21 on it fetches the right version itself. -->
  <buildtool_depend>golang-go</buildtool_depend>

  <!-- Loaded at run time. -->
  <exec_depend condition="$ROS_VERSION != 1">rcl</exec_depend>
  <exec_depend condition="$ROS_VERSION != 1">rcl_interfaces</exec_depend>
  <exec_depend condition="$ROS_VERSION != 1">bond</exec_depend>
  <exec_depend condition="$ROS_VERSION != 1">lifecycle_msgs</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <!-- For the launch files and the demo's bag. RViz and Nav2 are left out, so that a robot need not install them. -->
  <exec_depend condition="$ROS_VERSION != 1">launch</exec_depend>
  <exec_depend condition="$ROS_VERSION != 1">launch_ros</exec_depend>
  <exec_depend condition="$ROS_VERSION != 1">mrpt_msgs</exec_depend>
  <exec_depend condition="$ROS_VERSION != 1">python3-yaml</exec_depend>
  <exec_depend condition="$ROS_VERSION != 1">ros2bag</exec_depend>
  <exec_depend condition="$ROS_VERSION != 1">ros2launch</exec_depend>
  <exec_depend condition="$ROS_VERSION != 1">rosbag2_storage_mcap</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
