std_msgs/Header header
int32 image_seq
FiducialTransform[] transforms
