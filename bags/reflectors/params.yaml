# Written by ekf_node simulate, with seed 1.
# A holonomic vehicle whose laser sees reflectors without ids, and clutter.
/**:
  ros__parameters:
    landmark_map: landmarks.csv
    initial_pose: [0, 0, 0]
    sensors:
      odom: {topic: odom, kind: odometry}
      landmarks: {topic: landmarks, kind: landmarks}
