# A robot with an ultra-wideband radio that measures ranges to fixed anchors.
ekf_node:
  ros__parameters:
    landmark_map: anchors.csv  # id,x,y,z: a range includes an anchor's height, so give z
    # initial_pose: [0, 0, 0]  # x, y, yaw; without it the heading is found once the robot has driven a little

    sensors:
      landmarks:
        topic: uwb  # mrpt_msgs/ObservationRangeBeacon needs nothing more
        # mount: [0, 0, 0.4]  # x, y, z of the antenna, if TF does not have it

        # For a driver with a type of its own, name the fields:
        # fields: {list: anchors, id: address, range: distance}
        # length_unit: mm
