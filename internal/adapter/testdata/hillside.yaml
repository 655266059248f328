description: A mower with two RTK antennas on a slope of 8°.
ground: {slope: 0.14}
drive: {speed: 1, route: [{x: 10, y: 0}, {x: 10, y: 6}, {x: 0, y: 6}, {x: 0, y: 0}]}
odometry: {}
imu: {orientation: true, tilt_noise: 0.002}
gnss: {rate: 5, noise: 0.01, drift: 0.01, antenna: {x: -0.3, z: 1.2}}
heading: {noise: 0.005}
