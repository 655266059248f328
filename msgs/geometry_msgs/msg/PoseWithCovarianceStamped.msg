std_msgs/Header header
PoseWithCovariance pose
