<launch>
  <!-- ekf_node on a ROS 1 robot:
       roslaunch landmark_ekf ros1.launch landmark_map:=$PWD/landmarks.csv odom:=/wheel/odom rviz:=true -->
  <arg name="params_file" default="" doc="Absolute path of a parameter file, in the same form as for ROS 2."/>
  <arg name="landmark_map" default="" doc="Absolute path of the landmark map. It overrides the file's."/>
  <arg name="initial_pose" default="" doc="[x, y, yaw]. Without one here or in the file, the robot finds itself."/>
  <arg name="state_file" default="" doc="Absolute path of the file that keeps the pose and the calibration between runs."/>
  <arg name="odom" default="odom" doc="Topic of the odometry."/>
  <arg name="imu" default="imu" doc="Topic of the IMU."/>
  <arg name="landmarks" default="landmarks" doc="Topic of the sightings."/>
  <arg name="rviz" default="false" doc="Also start RViz."/>

  <arg name="file_argument" value="$(eval '--params-file &quot;' + params_file + '&quot;' if params_file else '')"/>
  <arg name="map_argument" value="$(eval '&quot;_landmark_map:=' + landmark_map + '&quot;' if landmark_map else '')"/>
  <arg name="pose_argument" value="$(eval '&quot;_initial_pose:=' + initial_pose + '&quot;' if initial_pose else '')"/>
  <arg name="state_argument" value="$(eval '&quot;_state_file:=' + state_file + '&quot;' if state_file else '')"/>

  <node pkg="landmark_ekf" type="ekf_node" name="ekf_node" output="screen"
        args="ros1 $(arg file_argument) $(arg map_argument) $(arg pose_argument) $(arg state_argument)">
    <remap from="odom" to="$(arg odom)"/>
    <remap from="imu" to="$(arg imu)"/>
    <remap from="landmarks" to="$(arg landmarks)"/>
  </node>

  <node if="$(arg rviz)" pkg="rviz" type="rviz" name="rviz" args="-d '$(dirname)/ros1.rviz'"/>
</launch>
