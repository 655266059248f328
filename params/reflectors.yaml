# A warehouse vehicle whose laser scanner finds reflectors and publishes them as a geometry_msgs/PoseArray.
# Reflectors have no ids, so they are matched to the map by their pattern: space them unevenly.
ekf_node:
  ros__parameters:
    landmark_map: reflectors.csv  # id,x,y; the ids only name the reflectors in reports
    # initial_pose: [0, 0, 0]  # x, y, yaw; needed only where the pattern in view repeats elsewhere

    sensors:
      odom:
        topic: odom  # Odometry, or a twist; sideways motion of a holonomic base is read from either
      landmarks:
        topic: reflectors
        # mount: [0.5, 0, 1.8]  # x, y, z of the scanner, if TF does not have it
