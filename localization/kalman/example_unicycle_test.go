package kalman_test

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"landmark_ekf/localization/kalman"
)

// The three-state unicycle EKF. A robot drives in a circle for a minute on noisy odometry, and once a second
// measures the range and bearing of two landmarks. Without them its error grows, and with them it does not.
// The example for Unicycle shows the matrices of one step.
func Example() {
	const dt, speed, turnRate = 0.1, 0.5, 0.1
	noise := kalman.UnicycleNoise{Forward: 0.05, Turn: 0.03, Range: 0.1, Bearing: 0.02}
	landmarks := [][2]float64{{2, 3}, {-3, 7}}

	truth := []float64{0, 0, 0}
	start := kalman.Gaussian{Mean: truth, Covariance: kalman.Diagonal(1e-4, 1e-4, 1e-4)}
	ekf, odometry := kalman.NewUnicycle(start, noise), kalman.NewUnicycle(start, noise)
	rng := rand.New(rand.NewPCG(5, 5))
	for step := 1; step <= 600; step++ {
		truth, _ = kalman.UnicycleMotion(speed*dt, turnRate*dt)(truth)

		// Predict: x ← f(x), P ← F·P·Fᵀ + Q.
		v := speed + noise.Forward/math.Sqrt(dt)*rng.NormFloat64()
		w := turnRate + noise.Turn/math.Sqrt(dt)*rng.NormFloat64()
		check(ekf.Drive(v, w, dt))
		check(odometry.Drive(v, w, dt))
		if step%10 != 0 {
			continue
		}
		// Update: S = H·P·Hᵀ + R, K = P·Hᵀ·S⁻¹, x ← x + K·(z − h(x)).
		for _, l := range landmarks {
			z, _ := kalman.RangeBearing(l[0], l[1], kalman.Mount{})(truth)
			must(ekf.Observe(l[0], l[1], z[0]+noise.Range*rng.NormFloat64(), z[1]+noise.Bearing*rng.NormFloat64()))
		}
	}
	report := func(name string, f *kalman.Unicycle) {
		fmt.Printf("%s off by %.2f m, claims %.2f\n", name, math.Hypot(f.Mean[0]-truth[0], f.Mean[1]-truth[1]), math.Hypot(f.Sigma(0), f.Sigma(1)))
	}
	report("odometry alone:", odometry)
	report("with landmarks:", ekf)
	// Output:
	// odometry alone: off by 1.30 m, claims 1.83
	// with landmarks: off by 0.01 m, claims 0.08
}

// One step, in numbers that can be checked by hand. A robot drives 1 m, from the origin to (0.8, 0.6).
// It then sees a landmark that lies 3 m further along x and 4 m along y, 0.1 m nearer than it expects.
func ExampleUnicycle() {
	show := func(name string, m mat.Matrix) {
		fmt.Printf("%s = %7.4f\n", name, mat.Formatted(m, mat.Prefix("    ")))
	}
	noise := kalman.UnicycleNoise{Forward: 0.1, Sideways: 0.02, Turn: 0.05, Range: 0.1, Bearing: 0.02}
	ekf := kalman.NewUnicycle(kalman.Gaussian{Mean: []float64{0, 0, math.Atan2(0.6, 0.8)}, Covariance: kalman.Diagonal(0.01, 0.01, 0.01)}, noise)

	//     ⎡1  0  −d·sin θ⎤
	// F = ⎢0  1   d·cos θ⎥ for a distance d along the heading θ. It turns an error in yaw into one in position.
	//     ⎣0  0      1   ⎦
	_, F := kalman.UnicycleMotion(1, 0)(ekf.Mean)
	show("F", F)
	show("Q", noise.Q(ekf.Mean[2], 1))
	check(ekf.Drive(1, 0, 1))
	show("P", ekf.Covariance)

	// H = ⎡−dx/r   −dy/r    0⎤ for a landmark that is (dx, dy) away, at the range r.
	//     ⎣ dy/r²  −dx/r²  −1⎦
	h, H := kalman.RangeBearing(3.8, 4.6, ekf.Mount)(ekf.Mean)
	show("H", H)
	show("R", noise.R())
	innovation := must(ekf.Observe(3.8, 4.6, h[0]-0.1, h[1]))
	show("S", innovation.Covariance)
	fmt.Printf("x = %.3f\n", ekf.Mean)
	// Output:
	// F = ⎡ 1.0000   0.0000  -0.6000⎤
	//     ⎢ 0.0000   1.0000   0.8000⎥
	//     ⎣ 0.0000   0.0000   1.0000⎦
	// Q = ⎡0.0065  0.0046  0.0000⎤
	//     ⎢0.0046  0.0039  0.0000⎥
	//     ⎣0.0000  0.0000  0.0025⎦
	// P = ⎡ 0.0201  -0.0002  -0.0060⎤
	//     ⎢-0.0002   0.0203   0.0080⎥
	//     ⎣-0.0060   0.0080   0.0125⎦
	// H = ⎡-0.6000  -0.8000   0.0000⎤
	//     ⎣ 0.1600  -0.1200  -1.0000⎦
	// R = ⎡0.0100  0.0000⎤
	//     ⎣0.0000  0.0004⎦
	// S = ⎡0.0300  0.0028⎤
	//     ⎣0.0028  0.0176⎦
	// x = [0.845 0.649 0.645]
}
