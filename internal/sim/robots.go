package sim

import "math"

// RandomRobot returns two minutes of one of a family of robots: 0.2 to 3 m/s, scale errors up to 10 %, biased and late sensors,
// and each sensor's noise from a tenth to ten times the default. Half have an IMU, and half a camera in place of a scanner.
func RandomRobot(seed uint64) Scenario {
	r := newRandom(seed, "robot")
	s := DefaultScenario()
	s.Seed, s.Duration, s.Step = seed, 120, 0.02

	speed := r.logBetween(0.2, 3)
	half := 3 + 5*speed // m: a faster robot has more room
	room := Area{Point{-half, -half}, Point{half, half}}
	s.Start = Pose{X: r.within(half / 2), Y: r.within(half / 2), Yaw: r.within(math.Pi)}
	s.Drive = Drive{Speed: speed, TurnRate: r.between(0.6, 1.5), Acceleration: 0.5 + speed/2, Holonomic: r.chance(0.15), Wander: &room}
	s.Drive.Moves = []Move{{For: r.between(0, 3)}}
	s.Landmarks = Landmarks{Scatter: 20 + r.IntN(20), Area: Area{Point{-1.4 * half, -1.4 * half}, Point{1.4 * half, 1.4 * half}}}

	o, noise := DefaultOdometry(), r.logBetween(0.1, 10)
	o.Rate, o.Latency = math.Round(r.between(10, 30)), r.between(0, 0.02)
	o.DistanceNoise, o.TurnNoise, o.HeadingNoise = noise*o.DistanceNoise, noise*o.TurnNoise, noise*o.HeadingNoise
	o.SpeedScale, o.TurnScale, o.Curvature, o.SlipAngle = 1+r.within(0.1), 1+r.within(0.1), r.within(0.02), r.within(0.005)
	s.Odometry = o

	u, noise := DefaultIMU(), r.logBetween(0.1, 10)
	u.GyroNoise, u.AccelerationNoise = noise*u.GyroNoise, noise*u.AccelerationNoise
	u.GyroBias, u.GyroScale, u.AccelerationBias, u.Latency = r.within(0.02), 1+r.within(0.03), r.within(0.1), r.between(0, 0.02)
	if r.chance(0.5) {
		s.IMU = u
	}

	d, noise := DefaultDetector(), r.logBetween(0.1, 10)
	d.Rate, d.MaxRange, d.Misses = r.between(2, 10), half, 0.1
	if r.chance(0.5) {
		d.FieldOfView, d.MaxRange = r.between(1.1, 2.1), 1.5*half
	}
	d.RangeNoise, d.BearingNoise = noise*d.RangeNoise, noise*d.BearingNoise
	correlated := r.Float64()
	d.RangeDrift, d.BearingDrift = correlated*d.RangeNoise, correlated*d.BearingNoise
	d.RangeScale, d.RangeOffset, d.BearingOffset = 1+r.within(0.1), r.within(0.05), r.within(0.05)
	d.Mount = Pose{X: r.between(0, 0.4), Y: r.within(0.1)}
	d.MountError = Pose{X: r.within(0.02), Y: r.within(0.01)}
	d.TimeOffset, d.Latency, d.Jitter = r.between(0, 0.05), r.between(0.05, 0.5), 0.05
	s.Detectors = []Detector{d}
	return s
}

// Calibrated returns the scenario with every systematic error of its sensors removed, and their noise and lateness kept.
func (s Scenario) Calibrated() Scenario {
	for _, odometry := range []**Odometry{&s.Odometry, &s.VisualOdometry} {
		if *odometry != nil {
			o := **odometry
			o.SpeedScale, o.TurnScale, o.Curvature, o.SlipAngle, o.TimeOffset = 1, 1, 0, 0, 0
			*odometry = &o
		}
	}
	if s.IMU != nil {
		u := *s.IMU
		u.GyroBias, u.GyroBiasWalk, u.GyroBiasRamp, u.GyroScale, u.AccelerationBias, u.YawOffset, u.TimeOffset = 0, 0, 0, 1, 0, 0, 0
		s.IMU = &u
	}
	s.Detectors = append([]Detector(nil), s.Detectors...)
	for i := range s.Detectors {
		d := &s.Detectors[i]
		d.RangeScale, d.RangeOffset, d.BearingScale, d.BearingOffset, d.MountError, d.TimeOffset = 1, 0, 1, 0, Pose{}, 0
	}
	return s
}
