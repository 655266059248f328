string board_name
geometry_msgs/Pose pose
