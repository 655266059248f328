# An outdoor robot with an RTK receiver that has two antennas, so it knows its heading at rest.
# /odom and /imu are read by default. On a slope, the IMU tells how far the antenna leans.
ekf_node:
  ros__parameters:
    sensors:
      gnss:
        topic: fix
        datum: [45.0625, 7.6622]  # latitude, longitude of the map's origin: give one on your site
        # mount: [-0.3, 0, 1.2]  # x, y, z of the first antenna, if TF does not have it
      heading:
        topic: heading
        # mount: [0, 0, 0, 0, 0, 1.5708]  # if the line between the antennas points to the left
