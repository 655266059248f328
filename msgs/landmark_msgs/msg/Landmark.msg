int32 id
int32 hamming
float32 goodness
float32 decision_margin
float32 range
float32 bearing
