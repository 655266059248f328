# A forklift or any other vehicle with wheels and a 2-D laser. The node finds the reflectors in the scan by their intensity,
# or free-standing poles by their shape where there is none. Space them unevenly: they are matched by their pattern.
ekf_node:
  ros__parameters:
    landmark_map: reflectors.csv  # id,x,y of each centre; ekf_node survey builds it from a drive
    sensors:
      landmarks:
        topic: scan
        # mount: [0.5, 0, 2.1, 3.1416, 0, 0]  # x, y, z, roll, pitch, yaw, if TF does not have it; this one hangs upside down
