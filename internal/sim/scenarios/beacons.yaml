description: A mower that ranges to four raised radio beacons, which read 7 % long.
duration: 240
drive:
  speed: 1
  wander: {min: {x: -15, y: -10}, max: {x: 15, y: 10}}
landmarks:
  list:
    - {id: 1, x: -18, y: -12, z: 2.5}
    - {id: 2, x: 17, y: -13, z: 2.5}
    - {id: 3, x: 19, y: 11, z: 2.5}
    - {id: 4, x: -16, y: 14, z: 2.5}
odometry: {speed_scale: 0.97, turn_scale: 1.05, curvature: 0.005}
imu: {gyro_bias: -0.005}
detectors:
  - {measures: range, range_is: slant, rate: 2, mount: {z: 0.5}, max_range: 60, range_noise: 0.1, range_drift: 0.05, range_scale: 1.07, misses: 0.2, outliers: 0.01}
