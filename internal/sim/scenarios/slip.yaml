description: A skid-steered robot with slipping wheels, a biased gyro and no landmarks.
duration: 120
drive:
  moves: [{for: 3}]
  wander: {min: {x: -5, y: -5}, max: {x: 5, y: 5}}
odometry: {turn_scale: 0.85, turn_noise: 0.05, slip_every: 8}
imu: {gyro_bias: 0.02}
