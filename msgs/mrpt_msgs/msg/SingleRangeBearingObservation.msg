float64 range
float64 yaw
float64 pitch
int32 id
