package localization

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"landmark_ekf/localization/kalman"
)

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func checkJacobian(t *testing.T, m model, x []float64) {
	t.Helper()
	analytic, unused := make([][maxRows]float64, len(x)), make([][maxRows]float64, len(x))
	m.evaluate(x, analytic)
	numeric := mat.NewDense(maxRows, len(x), nil)
	fd.Jacobian(numeric, func(y, x []float64) {
		value := m.evaluate(x, unused)
		copy(y, value[:])
	}, x, &fd.JacobianSettings{Formula: fd.Central, Step: 1e-6})
	for input := range x {
		for row := range maxRows {
			if got, want := analytic[input][row], numeric.At(row, input); !(math.Abs(got-want) < 1e-6*(1+math.Abs(want))) {
				t.Fatalf("%+v at %v: row %d by input %d is %g, and numerically %g", m, x, row, input, got, want)
			}
		}
	}
}

var awkwardYaws = []float64{0, 0.7, -2, math.Pi, -math.Pi, math.Pi - 1e-9}

func TestUnicycleJacobian(t *testing.T) {
	for _, yaw := range awkwardYaws {
		for _, turned := range []float64{0, 1e-12, -1e-7, 0.0999999, 0.1, -0.5, math.Pi} {
			checkJacobian(t, unicycle{}, []float64{yaw, 0.8, -0.1, turned})
			checkJacobian(t, unicycle{}, []float64{yaw, -0.3, 0, turned})
		}
	}
}

func TestUnicycleIsExactOnArcs(t *testing.T) {
	const radius = 2.5
	for _, turned := range []float64{1e-6, 0.05, 0.1, 1, -3} {
		moved := unicycle{}.evaluate([]float64{0, radius * turned, 0, turned}, make([][maxRows]float64, 4))
		if x, y := radius*math.Sin(turned), radius*(1-math.Cos(turned)); length(moved[0]-x, moved[1]-y) > 1e-12 {
			t.Errorf("turning %g reaches %v, want %g, %g", turned, moved, x, y)
		}
		if back := motionTo(Pose{moved[0], moved[1], moved[2]}); math.Abs(back[forward]-radius*turned)+math.Abs(back[sideways]) > 1e-12 {
			t.Errorf("turning %g is read back as %v", turned, back)
		}
	}
}

// timed wraps a sensor's model as the filter does, and returns inputs with small random errors.
func timed(random *rand.Rand, sensor sensorModel, yaw float64, own int) (*problem, []float64) {
	x := make([]float64, sharedInputs+own)
	for i := range x {
		x[i] = 0.03 * random.NormFloat64()
	}
	x[stateYaw] = yaw
	return &problem{sensor: sensor, timing: timing{delay: 0.02, shift: Pose{-0.1, 0.01, 0.04}, velocity: motion{0.9, 0.1, -0.5}}}, x
}

func TestSightingJacobians(t *testing.T) {
	random := newRandom()
	for options := range 3 << 3 {
		for _, yaw := range awkwardYaws {
			for _, towards := range awkwardYaws {
				m := &rangeBearing{mount: Pose{0.3, -0.1, 0.2}, height: 0.8, surveyed: options&1 != 0}
				m.y, m.x = math.Sincos(yaw + towards)
				m.x, m.y = 4*m.x, 4*m.y
				m.sighting = Sighting{HasRange: options>>3 != 1, HasBearing: options>>3 != 2, Range: 4, Bearing: kalman.WrapAngle(towards - 0.2)}
				own, lasting := mountInputs, options>>1&1
				if m.sighting.HasRange {
					m.learnsHeight, m.lastingRange = options&4 != 0, 0.02*float64(lasting)
					own += rangeInputs + lasting + options>>2&1
				}
				if m.sighting.HasBearing {
					m.lastingBearing, own = 0.01*float64(lasting), own+bearingInputs+lasting
				}
				p, x := timed(random, m, yaw, own)
				if m.sighting.HasRange {
					x[sharedInputs+mountInputs+inRangeScale]++
				}
				if m.surveyed {
					x = append(x, m.x, m.y)
				}
				checkJacobian(t, p, x)
			}
		}
	}
}

func TestFixJacobians(t *testing.T) {
	random := newRandom()
	for _, kind := range []fix{{hasPosition: true, hasYaw: true}, {hasPosition: true}, {hasYaw: true}} {
		for _, yaw := range awkwardYaws {
			m := &fixModel{fix: kind}
			m.fix.pose, m.fix.arm = Pose{0.2, 0.1, -yaw + 0.1}, Pose{X: 0.5, Y: -0.2}
			first, end := m.fix.rows()
			for row := range end - first {
				copy(m.lasting[row][:row+1], []float64{0.5, 0.2, 0.1})
			}
			p, x := timed(random, m, yaw, end-first)
			checkJacobian(t, p, x)
		}
	}
}

func TestMotionSensorsSlopesMatchTheirCalibration(t *testing.T) {
	config := DefaultConfig()
	config.Sensors = []Sensor{{Model: DefaultOdometry()}, {Model: DefaultIMU()}, {Model: DefaultOdometry()}}
	f := newFilter(config)
	for i := range 20 {
		stamp := Time(1e9 + i*5e7)
		for _, sensor := range []int{0, 2} {
			f.add(Measurement{Sensor: sensor, Stamp: stamp, Reading: &Odometry{HasTwist: true, Twist: Twist{-0.7, 0.2, 0.9}}})
		}
		f.add(Measurement{Sensor: 1, Stamp: stamp, Reading: &IMU{HasYawRate: true, YawRate: 0.9}})
	}
	for i, source := range f.sources {
		var at, moved increment
		source.increment(12e8, 13e8, &at)
		for state := poseStates; state < f.belief.size(); state++ {
			const step = 1e-6
			f.belief.mean.now[state] += step
			source.increment(12e8, 13e8, &moved)
			f.belief.mean.now[state] -= step
			for c := range channels {
				slope := 0.0
				if term := slices.Index(at[c].state[:at[c].terms], state); term >= 0 {
					slope = at[c].slope[term]
				}
				if numeric := (moved[c].value - at[c].value) / step; at[c].known && math.Abs(slope-numeric) > 1e-7 {
					t.Errorf("sensor %d, channel %d, by %q: %g, and numerically %g", i, c, f.layout.terms[state].name, slope, numeric)
				}
			}
		}
	}
}
