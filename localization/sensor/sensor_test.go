package sensor

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/ekftest"
	"landmark_ekf/localization/kalman"
	"landmark_ekf/localization/motion"
)

// moving returns a belief, and the timing of a reading taken a moment away from it.
func moving() (*belief.Belief, *motion.Timing) {
	b := belief.New(belief.Options{SelfCalibration: true})
	return &b, &motion.Timing{
		Slip: b.Append(0, 1), Lead: b.Append(0, 1), Delay: 0.02,
		Shift: geometry.Pose{X: -0.1, Y: 0.01, Yaw: 0.04}, Velocity: motion.Axes{0.9, 0.1, -0.5},
	}
}

// disturbed returns the mean with small errors in every state, and the given heading.
func disturbed(random *rand.Rand, b *belief.Belief, yaw float64) []float64 {
	x := slices.Clone(b.Mean())
	for i := range x {
		x[i] += 0.03 * random.NormFloat64()
	}
	x[belief.Yaw] = yaw
	return x
}

func TestSightingJacobians(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for options := range 3 * 3 * 4 {
		parts, kind, biased := options%3, RangeKind(options/3%3), options/18 == 1
		for _, yaw := range ekftest.AwkwardYaws {
			for _, towards := range ekftest.AwkwardYaws {
				b, timing := moving()
				s := NewLandmarkSensor(0, DefaultLandmarks())
				o := Observation{Mount: Mount{Pose: geometry.Pose{X: 0.3, Y: -0.1, Yaw: 0.2}}, Range: kind}
				o.Sighting = Sighting{HasRange: parts != 1, HasBearing: parts != 2, Range: 4, Bearing: kalman.WrapAngle(towards - 0.2), Height: float64(options % 2)}
				s.Declare(b, &o.Sighting, &o.Mount)
				target := Target{X: 4 * math.Cos(yaw+towards), Y: 4 * math.Sin(yaw+towards), Z: 0.8}
				var claim Claim
				if biased {
					claim, _ = s.Claim(b, &o, Viewpoint{})
					s.Displace(b, o.Landmark, 1)
				}
				var m Measurement
				timing.Offset = s.TimeOffset()
				s.Measure(b, &o, target, timing, &claim, &m)
				ekftest.CheckJacobian(t, &m, m.H.Rows, disturbed(random, b, yaw))
			}
		}
	}
}

func TestTheJacobianOfACodeUnderTheCamera(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, yaw := range ekftest.AwkwardYaws {
		for _, distance := range []float64{0.001, 0.1} {
			b, timing := moving()
			s := NewLandmarkSensor(0, DefaultLandmarks())
			o := Observation{Mount: Mount{Pose: geometry.Pose{X: 0.3, Y: -0.1, Yaw: 0.2}}}
			o.Sighting = Sighting{HasRange: true, HasBearing: true, Range: distance, Bearing: 1, Height: 10 * distance}
			s.Declare(b, &o.Sighting, &o.Mount)
			claim, _ := s.Claim(b, &o, Viewpoint{})
			under := geometry.Pose{Yaw: yaw}.Compose(o.Mount.Pose)
			var m Measurement
			timing.Offset = s.TimeOffset()
			s.Measure(b, &o, Target{X: under.X, Y: under.Y}, timing, &claim, &m)
			ekftest.CheckJacobian(t, &m, m.H.Rows, disturbed(random, b, yaw))
		}
	}
}

func TestTheJacobianOfATagsYaw(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, yaw := range ekftest.AwkwardYaws {
		b, timing := moving()
		s := NewLandmarkSensor(0, DefaultLandmarks())
		o := Observation{Sighting: Sighting{HasRange: true, HasBearing: true, Range: 2, Attitude: Upright, Yaw: 3}}
		s.Declare(b, &o.Sighting, &o.Mount)
		s.DeclareYaw(b)
		claim, _ := s.Claim(b, &o, Viewpoint{})
		var m Measurement
		o, timing.Offset = YawOf(&o, yaw+3.1), s.TimeOffset()
		s.MeasureYaw(b, &o, timing, &claim, &m)
		ekftest.CheckJacobian(t, &m, m.H.Rows, disturbed(random, b, yaw))
	}
}

func TestFixJacobians(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, fix := range []Fix{{HasPosition: true, HasYaw: true}, {HasPosition: true}, {HasPosition: true, ArmUnstated: true}, {HasYaw: true}} {
		for _, yaw := range ekftest.AwkwardYaws {
			b, timing := moving()
			s := NewFixSensor(0, DefaultPose())
			fix.Pose, fix.Arm = geometry.Pose{X: 0.2, Y: 0.1, Yaw: -yaw + 0.1}, geometry.Pose{X: 0.5, Y: -0.2}
			fix.Covariance = [3][3]float64{{0.3, 0.1, 0.05}, {0.1, 0.2, 0.02}, {0.05, 0.02, 0.1}}
			s.Declare(b, &fix)
			var m Measurement
			timing.Offset = s.TimeOffset()
			s.Measure(b, &Observation{Fix: fix}, timing, &m)
			ekftest.CheckJacobian(t, &m, m.H.Rows, disturbed(random, b, yaw))
		}
	}
}

func TestAnAllRoundSensorKeepsTheSigmasThatWereSet(t *testing.T) {
	config := DefaultLandmarks()
	config.BearingOffset.Sigma, config.RangeTilt.Sigma = 0.3, 0.1
	b, _ := moving()
	s := NewLandmarkSensor(0, config)
	for bearing := -3.0; bearing < 3; bearing++ {
		s.Declare(b, &Sighting{HasRange: true, HasBearing: true, Range: 2, Bearing: bearing}, &Mount{})
	}
	want := map[string]float64{"bearing_offset": 0.3, "range_tilt": 0.1, "depth_share": 0, "bearing_stretch": lensless}
	for _, l := range b.Learnt() {
		if sigma, ok := want[l.Name]; ok && math.Abs(l.Sigma-sigma) < 1e-12 {
			delete(want, l.Name)
		}
	}
	if len(want) > 0 {
		t.Errorf("these sigmas are not as they should be: %v, in %+v", want, b.Learnt())
	}
}
