description: After 40 s the robot is carried across the room and turned round.
duration: 100
drive:
  route: [{x: 4, y: 0}, {x: 4, y: 3}, {x: -4, y: 3}, {x: -4, y: 0}]
kidnaps: [{at: 40, to: {x: 2, y: -3.5, yaw: 1}}]
landmarks:
  scatter: 16
  area: {min: {x: -7, y: -6}, max: {x: 7, y: 6}}
odometry: {speed_scale: 1.03, turn_scale: 0.96}
detectors:
  - {mount: {x: 0.15}, latency: 0.06, misses: 0.1}
