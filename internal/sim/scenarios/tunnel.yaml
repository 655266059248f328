description: A vehicle with an odometer, an IMU and GNSS, which has no fixes for 60 s.
duration: 240
step: 0.02
drive:
  speed: 5
  turn_rate: 0.5
  acceleration: 1.5
  moves: [{for: 3}]
  route:
    - {x: 120, y: 0}
    - {x: 200, y: 90}
    - {x: 330, y: 60}
    - {x: 420, y: 140}
    - {x: 620, y: 170}                # the tunnel bends here
    - {x: 850, y: 120}
    - {x: 1100, y: 250}
odometry: {rate: 10, speed_scale: 1.03, turn_scale: 0.95, curvature: 0.001, heading_noise: 0.004}
imu: {rate: 25, gyro_bias: 0.003, gyro_scale: 1.01}
gnss:
  antenna: {x: 0.5, z: 1.2}
  latency: 0.1
  dropouts: [{from: 120, to: 180}]
