std_msgs/Header header
LandmarkEntry[] landmarks
