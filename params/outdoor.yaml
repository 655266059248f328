# An outdoor robot with wheel odometry, an IMU and a satellite receiver. It needs no landmarks and no compass:
# the heading is found once it has driven a few metres.
ekf_node:
  ros__parameters:
    sensors:
      odom:
        topic: odom
      imu:
        topic: imu/data
        # mount: [0, 0, 0.3, 3.1416, 0, 0]  # x, y, z, roll, pitch, yaw, if TF does not have it; this one is upside down
        # absolute_yaw: true  # only for a calibrated compass that reads 0 when facing east
        # yaw_offset: -0.06  # rad, added to that reading; this corrects a declination of 3.4° east
      gnss:
        kind: gnss
        topic: fix
        # mount: [-0.2, 0, 0.8]  # x, y, z of the antenna, if TF does not have it
        # The map has x east and y north from this latitude and longitude. Without it the origin is
        # the first fix, so saved goals hold for one run only.
        # datum: [45.0625, 7.6622]
