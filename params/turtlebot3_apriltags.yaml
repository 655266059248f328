# A TurtleBot3 whose camera sees AprilTags through apriltag_ros, which publishes each tag as a frame on /tf.
# /odom and /imu are read by default.
ekf_node:
  ros__parameters:
    landmark_map: tags.csv  # id,x,y of each tag's centre; the frame tag36h11:7 is id 7
    # initial_pose: [0, 0, 0]  # x, y, yaw; without it the robot finds itself from two tags

    sensors:
      landmarks:
        topic: /tf
        # Tags are small in the image, and their distance is poor, when they are far away.
        max_range: 4.0
        # The tags' poses are optical even where the image names camera_rgb_frame, which has body axes.
        # The node sees that from the sightings, and turns them.
        # If TF does not join the camera's frame to base_footprint, say where the camera is:
        # x, y, z, roll, pitch, yaw, with x along its line of sight. A negative pitch looks up.
        # mount: [0.04, 0, 0.12, 0, 0, 0]
