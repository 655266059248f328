# Written by ekf_node simulate, with seed 1.
# A tour of a warehouse with tags on its racks, and a back aisle that has none.
/**:
  ros__parameters:
    landmark_map: landmarks.csv
    initial_pose: [0, 0, 0]
    sensors:
      odom: {topic: odom, kind: odometry}
      imu: {topic: imu, kind: imu}
      landmarks: {topic: landmarks, kind: landmarks}
