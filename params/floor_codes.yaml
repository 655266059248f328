# A warehouse vehicle with a camera that looks down at codes on the floor. One code in view is enough.
ekf_node:
  ros__parameters:
    landmark_map: codes.csv  # id,x,y,yaw (deg); the yaw is the way to the right in the printed image
    sensors:
      landmarks:
        topic: aruco_detections  # or /tf, for apriltag_ros
        # mount: [0, 0, 0.3, 0, 1.5708, 0]  # x, y, z, roll, pitch, yaw, if TF does not have it; the top of the image is ahead
