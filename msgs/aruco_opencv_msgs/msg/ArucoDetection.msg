std_msgs/Header header
MarkerPose[] markers
BoardPose[] boards
