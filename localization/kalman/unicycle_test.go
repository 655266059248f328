package kalman_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"landmark_ekf/localization/kalman"
)

func TestUnicycleJacobiansMatchFiniteDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	within := func(limit float64) float64 { return limit * (2*rng.Float64() - 1) }
	for range 200 {
		pose := []float64{within(2), within(2), within(math.Pi)}
		sin, cos := math.Sincos(within(math.Pi))
		for name, model := range map[string]kalman.Model{
			"F": kalman.UnicycleMotion(within(2), within(1)),
			"H": kalman.RangeBearing(6*cos, 6*sin, kalman.Mount{X: within(1), Y: within(1), Yaw: within(math.Pi)}),
		} {
			value, written := model(pose)
			numeric := mat.NewDense(len(value), len(pose), nil)
			fd.Jacobian(numeric, func(change, x []float64) {
				moved, _ := model(x)
				for i := range change {
					change[i] = kalman.WrapAngle(moved[i] - value[i]) // a bearing may cross ±π
				}
			}, pose, &fd.JacobianSettings{Formula: fd.Central})
			if !mat.EqualApprox(written, numeric, 1e-7) {
				t.Fatalf("at %v, %s is\n%v\nand finite differences give\n%v", pose, name, mat.Formatted(written), mat.Formatted(numeric))
			}
		}
	}
}

func TestRangeBearingIsMeasuredFromTheMount(t *testing.T) {
	// The robot faces along y, so its sensor is at (0, 4) and faces along −x.
	mount := kalman.Mount{X: 2, Y: 1, Yaw: math.Pi / 2}
	h, _ := kalman.RangeBearing(-3, 1, mount)([]float64{1, 2, math.Pi / 2})
	if want := []float64{3 * math.Sqrt2, math.Pi / 4}; !floats.EqualApprox(h, want, 1e-12) {
		t.Errorf("h is %v, want %v", h, want)
	}
}

func TestQIsTheCovarianceOfNoisySteps(t *testing.T) {
	const yaw, dt, samples = 0.7, 0.25, 20000
	noise, rng := kalman.UnicycleNoise{Forward: 2, Sideways: 1, Turn: 1.5}, rand.New(rand.NewPCG(7, 7))
	draw := func(sigma float64) float64 { return sigma * math.Sqrt(dt) * rng.NormFloat64() }
	ends := mat.NewDense(samples, 3, nil)
	for i := range samples {
		ahead, _ := kalman.UnicycleMotion(draw(noise.Forward), 0)([]float64{0, 0, yaw})
		left, _ := kalman.UnicycleMotion(draw(noise.Sideways), 0)([]float64{0, 0, yaw + math.Pi/2})
		ends.SetRow(i, []float64{ahead[0] + left[0], ahead[1] + left[1], draw(noise.Turn)})
	}
	var sampled mat.SymDense
	stat.CovarianceMatrix(&sampled, ends, nil)
	if Q := noise.Q(yaw, dt); !mat.EqualApprox(Q, &sampled, 0.03) {
		t.Errorf("Q is\n%v\nand the samples give\n%v", mat.Formatted(Q), mat.Formatted(&sampled))
	}
}

func atOrigin() *kalman.Unicycle {
	start := kalman.Gaussian{Mean: []float64{0, 0, 0}, Covariance: kalman.Diagonal(1, 1, 1)}
	return kalman.NewUnicycle(start, kalman.UnicycleNoise{Range: 1, Bearing: 0.1})
}

func TestARangeAloneCorrectsOnlyAlongItself(t *testing.T) {
	f := atOrigin()
	if _, err := f.ObserveRange(5, 0, 4); err != nil {
		t.Fatal(err)
	}
	if !floats.EqualApprox(f.Mean, []float64{0.5, 0, 0}, 1e-12) || !mat.EqualApprox(f.Covariance, kalman.Diagonal(0.5, 1, 1), 1e-12) {
		t.Errorf("mean %v, covariance\n%v", f.Mean, mat.Formatted(f.Covariance))
	}
}

func TestABearingIsComparedTheShortWayRound(t *testing.T) {
	innovation, err := atOrigin().Observe(-5, 0, 5, -math.Pi+0.01)
	if err != nil || math.Abs(innovation.Mean[1]-0.01) > 1e-12 {
		t.Errorf("innovation %v, error %v", innovation.Mean, err)
	}
}

func TestALandmarkAtTheSensorIsRefused(t *testing.T) {
	f := atOrigin()
	if _, err := f.Observe(0, 0, 1, 0); !errors.Is(err, kalman.ErrNotFinite) || !floats.Equal(f.Mean, []float64{0, 0, 0}) {
		t.Errorf("mean %v, error %v", f.Mean, err)
	}
}
