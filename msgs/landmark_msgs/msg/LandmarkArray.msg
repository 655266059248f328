std_msgs/Header header
Landmark[] landmarks
