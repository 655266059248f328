package motion

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/ekftest"
	"landmark_ekf/localization/reading"
)

func TestUnicycleJacobian(t *testing.T) {
	for _, yaw := range ekftest.AwkwardYaws {
		for _, turned := range []float64{0, 1e-12, -1e-7, 0.0999999, 0.1, -0.5, math.Pi} {
			ekftest.CheckJacobian(t, &unicycle{}, 3, []float64{yaw, 0.8, -0.1, turned})
			ekftest.CheckJacobian(t, &unicycle{lever: 1.5}, 3, []float64{yaw, -0.3, 0, turned})
		}
	}
}

func TestUnicycleIsExactOnArcs(t *testing.T) {
	const radius = 2.5
	for _, turned := range []float64{1e-6, 0.05, 0.1, 1, -3} {
		moved := new(unicycle).Evaluate([]float64{0, radius * turned, 0, turned}, &ekf.Jacobian{})
		if x, y := radius*math.Sin(turned), radius*(1-math.Cos(turned)); math.Hypot(moved[0]-x, moved[1]-y) > 1e-12 {
			t.Errorf("turning %g reaches %v, want %g, %g", turned, moved, x, y)
		}
		if forward, sideways, _ := geometry.Log(geometry.Pose{X: moved[0], Y: moved[1], Yaw: moved[2]}); math.Abs(forward-radius*turned)+math.Abs(sideways) > 1e-12 {
			t.Errorf("turning %g is read back as %g, %g", turned, forward, sideways)
		}
	}
}

// rig is a motion model on its own, with readings at 20 Hz.
type rig struct {
	belief.Belief
	Model
	inputs Inputs
}

func newRig(configs ...Config) *rig {
	r := &rig{Belief: belief.New(belief.Options{SelfCalibration: true, AdaptiveNoise: true})}
	for i, c := range configs {
		r.inputs = append(r.inputs, NewInput(i, c))
	}
	r.Model = New(&r.Belief, r.inputs, false, nil)
	r.Start(&r.Belief, stampOf(0))
	return r
}

func stampOf(step int) geometry.Time { return geometry.Time(1e9 + step*5e7) }

func (r *rig) add(step int, readings ...reading.Reading) {
	for i, in := range r.inputs {
		in.Stage(readings[i])
		in.Commit(stampOf(step))
	}
}

func (r *rig) drive(from, to int, twist func(step int) geometry.Twist) {
	for step := from; step < to; step++ {
		if r.add(step, &Odometry{HasTwist: true, Twist: twist(step)}); step%2 == 1 {
			r.Predict(&r.Belief, stampOf(step))
		}
	}
}

func TestSensorsJacobiansMatchTheirCalibration(t *testing.T) {
	mecanum := DefaultOdometry()
	mecanum.SidewaysScale.Value, mecanum.SpeedScale.Value = 0.8, 1.1
	r := newRig(mecanum, DefaultIMU(), DefaultOdometry())
	wheels := &Odometry{HasTwist: true, Twist: geometry.Twist{Forward: -0.7, Sideways: 0.2, Turn: 0.9}}
	for step := range 20 {
		r.add(step, wheels, &IMU{HasYawRate: true, YawRate: 0.9}, wheels)
	}
	b := &r.Belief
	r.Declare(b)
	for i, s := range r.sources {
		var at, moved increment
		s.increment(b, 12e8, 13e8, &at)
		for state := belief.PoseStates; state < b.Size(); state++ {
			const step = 1e-6
			b.SetValue(state, b.Value(state)+step)
			s.increment(b, 12e8, 13e8, &moved)
			b.SetValue(state, b.Value(state)-step)
			for axis := range axes {
				slope := 0.0
				if term := slices.Index(at[axis].state[:at[axis].terms], state); term >= 0 {
					slope = at[axis].slope[term]
				}
				if numeric := (moved[axis].value - at[axis].value) / step; at[axis].known && math.Abs(slope-numeric) > 1e-7 {
					t.Errorf("sensor %d, axis %d, by state %d: %g, and numerically %g", i, axis, state, slope, numeric)
				}
			}
		}
	}
}

func command(step int) geometry.Twist {
	return geometry.Twist{Forward: 0.2 + 0.1*float64(step/40%2), Turn: 0.5 * float64(step/60%3-1)}
}

// rounded is the command as a robot obeys it and measures it, to two decimals.
func rounded(noise float64) func(int) geometry.Twist {
	var actual geometry.Twist
	random := rand.New(rand.NewPCG(1, 1))
	round := func(rate float64) float64 { return math.Round(100*(rate+noise*random.NormFloat64())) / 100 }
	return func(step int) geometry.Twist {
		actual.Forward += 0.3 * (command(step).Forward - actual.Forward)
		actual.Turn += 0.3 * (command(step).Turn - actual.Turn)
		return geometry.Twist{Forward: round(actual.Forward), Turn: round(actual.Turn)}
	}
}

func TestOnlyACommandedTwistWidensTheLead(t *testing.T) {
	leadSigma := func(r *rig) float64 { return math.Sqrt(r.Variance(r.Lead())) }
	for _, noise := range []float64{0, 0.001, 0.003} {
		r, twist := newRig(DefaultOdometry()), rounded(noise)
		for step := 0; step < 1200; step += 2 {
			if r.drive(step, step+2, twist); leadSigma(r) > 1.01*defaultLeadSigma {
				t.Fatalf("a rounded twist with noise %g is taken for the command at step %d", noise, step)
			}
		}
	}

	r := newRig(DefaultOdometry())
	if r.drive(0, 200, command); leadSigma(r) < commandedLeadSigma {
		t.Errorf("a commanded twist leaves the lead's sigma at %g", leadSigma(r))
	}
	if r.drive(200, 1200, rounded(0.02)); leadSigma(r) > 1.01*defaultLeadSigma {
		t.Errorf("once the twist is measured, the lead's sigma stays at %g", leadSigma(r))
	}

	set := DefaultOdometry()
	set.Lead.Sigma = 0.05
	r = newRig(set)
	if r.drive(0, 200, command); math.Abs(leadSigma(r)-0.05) > 1e-9 {
		t.Errorf("a lead_sigma of 0.05 became %g", leadSigma(r))
	}
}

// A base that is 2 m ahead of its axle must be as sure of the axle's place as a base that is on it.
func TestABaseAwayFromTheAxleCostsNothing(t *testing.T) {
	const lever = 2.0
	on, off := newRig(DefaultOdometry()), newRig(DefaultOdometry())
	turning := func(step int) float64 { return 0.4 * math.Sin(float64(step)/30) }
	on.drive(0, 200, func(step int) geometry.Twist { return geometry.Twist{Forward: 1, Turn: turning(step)} })
	off.drive(0, 200, func(step int) geometry.Twist {
		return geometry.Twist{Forward: 1, Sideways: lever * turning(step), Turn: turning(step)}
	})
	sin, cos := math.Sincos(off.Value(belief.Yaw))
	H := ekf.Jacobian{Rows: 2}
	H.Add(belief.X, 1, 0, 0)
	H.Add(belief.Y, 0, 1, 0)
	H.Add(belief.Yaw, lever*sin, -lever*cos, 0)
	got, want := off.Variances(&H, 0), [2]float64{on.Variance(belief.X), on.Variance(belief.Y)}
	if math.Abs(off.axle.lever-lever) > 1e-6 || math.Abs(got[0]/want[0]-1) > 0.02 || math.Abs(got[1]/want[1]-1) > 0.02 {
		t.Errorf("the lever is %g, and the axle has the variances %v, want %v", off.axle.lever, got, want)
	}
}
