std_msgs/Header header
string format
uint8[] data
