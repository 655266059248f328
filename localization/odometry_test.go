package localization_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"landmark_ekf/localization"
)

// Each case reverses at 0.5 m/s for 20 s, with its own fault in what the driver reports.
func TestOdometryAsDriversReportIt(t *testing.T) {
	type odometry = localization.Odometry
	for name, fault := range map[string]func(seconds float64, o *odometry) (sent bool){
		"healthy":    func(float64, *odometry) bool { return true },
		"twist only": func(_ float64, o *odometry) bool { o.HasPose = false; return true },
		"dead twist": func(_ float64, o *odometry) bool { o.Twist.Forward = 0; return true },
		"dead pose":  func(_ float64, o *odometry) bool { o.Pose.X = 0; return true },
		"a restart": func(seconds float64, o *odometry) bool {
			if seconds >= 8 {
				o.Pose.X += 4
			}
			return true
		},
		"a spike in the twist": func(seconds float64, o *odometry) bool {
			if o.HasPose = false; seconds == 8 {
				o.Twist.Turn = 126
			}
			return true
		},
		"not a number": func(seconds float64, o *odometry) bool {
			if seconds == 8 {
				o.Pose.Y = math.NaN()
			}
			return true
		},
		"a gap longer than the history": func(seconds float64, _ *odometry) bool { return seconds < 4 || seconds > 16 },
	} {
		config := localization.DefaultConfig()
		config.Sensors = []localization.Sensor{{Name: "odom", Model: localization.DefaultOdometry()}}
		e := start(t, config)
		for i := range 401 {
			seconds, stamp := float64(i)/20, localization.Time(time.Hour+time.Duration(i)*50*time.Millisecond)
			o := odometry{HasPose: true, HasTwist: true, Pose: localization.Pose{X: -0.5 * seconds}, Twist: localization.Twist{Forward: -0.5}}
			if fault(seconds, &o) {
				e.Add(localization.Measurement{Stamp: stamp, Reading: &o})
			} else {
				e.Coast(stamp)
			}
		}
		got := e.Estimate()
		if distance(got.Pose, localization.Pose{X: -10})+math.Abs(got.Pose.Yaw) > 0.01 || math.Abs(got.Twist.Forward+0.5) > 0.01 {
			t.Errorf("%s: ended at %+v with %+v", name, got.Pose, got.Twist)
		}
	}
}

// Some drivers take their heading from a gyro, and it drifts at rest too.
func TestAHeadingThatDriftsWithTimeIsCalibrated(t *testing.T) {
	const drift = 0.004 // rad/s
	d := record(t, "beacons", 200)
	var last, drifted localization.Pose
	var stamp localization.Time
	for _, m := range d.measurements {
		if o, ok := m.Reading.(*localization.Odometry); ok {
			if step := last.Between(o.Pose); stamp != 0 {
				step.Yaw += drift * m.Stamp.Sub(stamp).Seconds()
				drifted = drifted.Compose(step)
			}
			last, stamp, o.Pose = o.Pose, m.Stamp, drifted
		}
	}
	e := start(t, d.config)
	for _, m := range d.measurements {
		e.Add(m)
	}
	learnt := e.Calibration()
	bias := learnt[slices.IndexFunc(learnt, func(l localization.Learnt) bool { return l.Name == "turn_bias" })]
	if math.Abs(bias.Value-drift) > 3*bias.Sigma || bias.Value < drift/2 {
		t.Errorf("turn_bias is %.4f ± %.4f, want %g", bias.Value, bias.Sigma, drift)
	}
}

func TestAHungIMUTurnsNothingAndTeachesNoBias(t *testing.T) {
	config := localization.DefaultConfig()
	config.Sensors = []localization.Sensor{{Name: "odom", Model: localization.DefaultOdometry()}, {Name: "imu", Model: localization.DefaultIMU()}}
	e, random := start(t, config), rand.New(rand.NewPCG(1, 1))
	for i := range 1200 {
		stamp, rate := localization.Time(time.Hour+time.Duration(i)*50*time.Millisecond), 0.022
		if i < 600 {
			rate = 0.005 * random.NormFloat64()
		}
		pose := localization.Pose{X: 0.01 * float64(min(i, 600))}
		e.Add(localization.Measurement{Sensor: 1, Stamp: stamp, Reading: &localization.IMU{HasYawRate: true, YawRate: rate}})
		e.Add(localization.Measurement{Sensor: 0, Stamp: stamp, Reading: &localization.Odometry{HasPose: true, Pose: pose}})
	}
	if yaw := e.Estimate().Pose.Yaw; math.Abs(yaw) > 0.03 {
		t.Errorf("a robot that never turned faces %.3f rad", yaw)
	}
}
