<launch>
  <!-- Watch a simulated robot localize itself in a warehouse: roslaunch landmark_ekf ros1_demo.launch -->
  <arg name="rviz" default="true" doc="Start RViz."/>
  <arg name="rate" default="1" doc="Speed of the playback."/>
  <arg name="loop" default="true" doc="Play the drive again and again."/>
  <arg name="recording" value="$(dirname)/../bags/warehouse-ros1"/>
  <arg name="loop_argument" value="$(eval '--loop' if loop else '')"/>

  <param name="/use_sim_time" value="true"/>

  <node pkg="rosbag" type="play" name="player" required="true"
        args="--clock --quiet --delay=0.5 --rate=$(arg rate) $(arg loop_argument) '$(arg recording)/run.bag'"/>

  <include file="$(dirname)/ros1.launch">
    <arg name="landmark_map" value="$(arg recording)/landmarks.csv"/>
    <arg name="initial_pose" value="[0, 0, 0]"/>
    <arg name="rviz" value="$(arg rviz)"/>
  </include>
</launch>
