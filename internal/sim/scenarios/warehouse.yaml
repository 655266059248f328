description: A tour of a warehouse with tags on its racks, and a back aisle that has none.
duration: 104
start: {x: 0, y: 0, yaw: 0}
drive:
  speed: 0.9
  turn_rate: 0.9
  moves: [{for: 2}]
  route:
    - {x: 4, y: 0}
    - {x: 4, y: 6}
    - {x: 8, y: 6}
    - {x: 8, y: 0}
    - {x: 12, y: 0}
    - {x: 12, y: 6}
    - {x: 16, y: 6}
    - {x: 16, y: 0, stop: 2}          # the loading bay
    - {x: 16, y: 2, reverse: true, stop: 0.5}
    - {x: 19, y: 2}
    - {x: 19, y: 11}
    - {x: 0, y: 11}                   # the back aisle
    - {x: 0, y: 1, stop: 60}
landmarks:
  survey_error: 0.005
  list:
    - {id: 1, x: 2, y: 1.5}
    - {id: 2, x: 2, y: 4.5}
    - {id: 3, x: 6, y: 1.5}
    - {id: 4, x: 6, y: 4.5}
    - {id: 5, x: 10, y: 1.5}
    - {id: 6, x: 10, y: 4.5}
    - {id: 7, x: 14, y: 1.5}
    - {id: 8, x: 14, y: 4.5}
    - {id: 9, x: 3, y: -1.8}
    - {id: 10, x: 7, y: -1.8}
    - {id: 11, x: 11, y: -1.8}
    - {id: 12, x: 15, y: -1.8}
    - {id: 13, x: 17.5, y: -1.8}
    - {id: 14, x: 17.5, y: 4.5}
    - {id: 15, x: 20.8, y: 1.5}
    - {id: 16, x: 20.8, y: 6}
    - {id: 17, x: -1.8, y: 6}
    - {id: 18, x: -1.8, y: 2.5}
    - {id: 19, x: -1, y: -1.8}
odometry:
  speed_scale: 1.04
  turn_scale: 0.94
  curvature: 0.012
  slips: [{from: 31, to: 32, forward: 0.25, turn: 0.15}]
imu:
  rate: 25
  gyro_bias: 0.008
  gyro_scale: 1.01
detectors:
  - mount: {x: 0.2, z: 0.3}
    max_range: 4.5
    field_of_view: 4.2
    latency: 0.08
    jitter: 0.04
    range_scale: 1.03
    range_drift: 0.01
    bearing_drift: 0.003
    misses: 0.1
    swapped_ids: 0.01
