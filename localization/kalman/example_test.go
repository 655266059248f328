package kalman_test

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"landmark_ekf/localization/kalman"
)

// must stops an example at an error.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Two readings that agree leave the mean where it is, and halve the variance.
func ExampleProduct() {
	fused := must(kalman.Product(kalman.Scalar(5, 2), kalman.Scalar(5, 2)))
	fmt.Printf("mean %.2f, variance %.2f\n", fused.Mean[0], fused.Variance(0))
	// Output: mean 5.00, variance 1.00
}

// Each reading weighs as the inverse of its variance. The result is better than either, however poor one is.
func ExampleProduct_unequal() {
	fused := must(kalman.Product(kalman.Scalar(10, 1), kalman.Scalar(20, 4)))
	fmt.Printf("fused:   mean %.2f, variance %.2f\n", fused.Mean[0], fused.Variance(0))

	weight := 1/1.0 + 1/4.0
	fmt.Printf("by hand: mean %.2f, variance %.2f\n", (10/1.0+20/4.0)/weight, 1/weight)
	// Output:
	// fused:   mean 12.00, variance 0.80
	// by hand: mean 12.00, variance 0.80
}

// Each reading is a long thin ellipse, one along each diagonal. They fuse where they cross,
// which is not between their means, and the result is as narrow as the narrow side of each.
func ExampleProduct_correlated() {
	rising := kalman.Gaussian{Mean: []float64{0, 0}, Covariance: mat.NewSymDense(2, []float64{1, 0.9, 0.9, 1})}
	falling := kalman.Gaussian{Mean: []float64{2, 0}, Covariance: mat.NewSymDense(2, []float64{1, -0.9, -0.9, 1})}
	fused := must(kalman.Product(rising, falling))
	fmt.Printf("mean %.2f\n", fused.Mean)

	before, after := rising.Ellipse(0, 1, 0.95), fused.Ellipse(0, 1, 0.95)
	fmt.Printf("95 %% ellipse before: %.2f by %.2f at %.0f°\n", before.Major, before.Minor, before.Angle*180/math.Pi)
	fmt.Printf("95 %% ellipse after:  %.2f by %.2f\n", after.Major, after.Minor)
	// Output:
	// mean [1.00 0.90]
	// 95 % ellipse before: 3.37 by 0.77 at 45°
	// 95 % ellipse after:  0.75 by 0.75
}

// A tracker measures only position. Its model ties position to velocity, so their errors become correlated,
// and each reading of the one corrects the other.
func ExampleLinear() {
	const dt, trueVelocity, noise = 0.1, 2.0, 0.5
	rng := rand.New(rand.NewPCG(1, 1))
	motion := kalman.LinearMotion{Transition: mat.NewDense(2, 2, []float64{1, dt, 0, 1}), Noise: kalman.Diagonal(0, 1e-5)}
	position := mat.NewDense(1, 2, []float64{1, 0})

	f := kalman.NewLinear(kalman.Gaussian{Mean: []float64{0, 0}, Covariance: kalman.Diagonal(1, 100)})
	for step := 1; step <= 100; step++ {
		check(f.Predict(motion))
		measured := trueVelocity*dt*float64(step) + noise*rng.NormFloat64()
		must(f.Update(position, kalman.Reading{Value: []float64{measured}, Noise: kalman.Diagonal(noise * noise)}))
	}
	fmt.Printf("velocity %.1f ± %.2f m/s\n", f.Mean[1], f.Sigma(1))
	// Output: velocity 2.0 ± 0.03 m/s
}

// A gyro reads 0.05 rad/s too high, and a compass is noisy but unbiased. With the bias as a second state
// and the gyro as the control input, the filter learns the bias from how the two drift apart.
func ExampleLinear_bias() {
	const dt, trueBias, gyroNoise, compassNoise = 0.1, 0.05, 0.01, 0.1
	const heading, bias = 0, 1
	rng := rand.New(rand.NewPCG(2, 2))
	motion := kalman.LinearMotion{
		Transition: mat.NewDense(2, 2, []float64{1, -dt, 0, 1}), // heading += (gyro − bias)·dt
		Control:    mat.NewDense(2, 1, []float64{dt, 0}),
		Noise:      kalman.Diagonal(gyroNoise*dt*gyroNoise*dt, 0),
	}
	compass := mat.NewDense(1, 2, []float64{1, 0})

	f := kalman.NewLinear(kalman.Gaussian{Mean: []float64{0, 0}, Covariance: kalman.Diagonal(0.01, 0.01)}, heading)
	const turnRate = 0.5 // so the heading passes ±π many times
	for step := 1; step <= 1200; step++ {
		motion.Input = []float64{turnRate + trueBias + gyroNoise*rng.NormFloat64()}
		check(f.Predict(motion))
		measured := kalman.WrapAngle(turnRate*dt*float64(step) + compassNoise*rng.NormFloat64())
		must(f.Update(compass, kalman.Reading{Value: []float64{measured}, Noise: kalman.Diagonal(compassNoise * compassNoise), Angles: []int{0}}))
	}
	fmt.Printf("bias %.3f ± %.4f rad/s\n", f.Mean[bias], f.Sigma(bias))
	// Output: bias 0.050 ± 0.0003 rad/s
}

// A pendulum is released at 90°. The linear filter takes sin θ for θ, swings 18 % too fast and loses it.
// The extended filter has the same readings and the same noise, and holds.
func ExampleExtended() {
	const dt, gravity, noise, steps = 0.01, 9.81, 0.1, 1000
	swing := func(x []float64) ([]float64, mat.Matrix) { // x is the angle and its rate
		rate, pull := x[1]-gravity*math.Sin(x[0])*dt, -gravity*math.Cos(x[0])*dt
		return []float64{x[0] + rate*dt, rate}, mat.NewDense(2, 2, []float64{1 + pull*dt, dt, pull, 1})
	}
	_, smallSwing := swing([]float64{0, 0})
	angleOnly := mat.NewDense(1, 2, []float64{1, 0})
	angle := func(x []float64) ([]float64, mat.Matrix) { return x[:1], angleOnly }

	truth, draught := []float64{math.Pi / 2, 0}, kalman.Diagonal(0, 1e-6)
	start := kalman.Gaussian{Mean: truth, Covariance: kalman.Diagonal(0.01, 0.01)}
	linear, extended := kalman.NewLinear(start), kalman.NewExtended(start)
	rng := rand.New(rand.NewPCG(3, 3))
	var linearError, extendedError float64
	for range steps {
		truth, _ = swing(truth)
		reading := kalman.Reading{Value: []float64{truth[0] + noise*rng.NormFloat64()}, Noise: kalman.Diagonal(noise * noise)}

		check(linear.Predict(kalman.LinearMotion{Transition: smallSwing, Noise: draught}))
		must(linear.Update(angleOnly, reading))
		linearError = math.Hypot(linearError, linear.Mean[0]-truth[0])

		check(extended.Predict(swing, draught))
		must(extended.Update(angle, reading))
		extendedError = math.Hypot(extendedError, extended.Mean[0]-truth[0])
	}
	fmt.Printf("linear:   off by %.2f rad, claims %.2f\n", linearError/math.Sqrt(steps), linear.Sigma(0))
	fmt.Printf("extended: off by %.2f rad, claims %.2f\n", extendedError/math.Sqrt(steps), extended.Sigma(0))
	// Output:
	// linear:   off by 0.99 rad, claims 0.01
	// extended: off by 0.01 rad, claims 0.01
}

// A robot drives 10 m along x with a doubtful heading, so it ends somewhere on an arc. The extended filter sees
// only the arc's tangent, and claims to know x as well as before. The unscented filter sees the bend.
func ExampleUnscented() {
	const headingSigma = 0.3
	drive := func(x []float64) []float64 {
		return []float64{x[0] + 10*math.Cos(x[2]), x[1] + 10*math.Sin(x[2]), x[2]}
	}
	driveWithJacobian := func(x []float64) ([]float64, mat.Matrix) {
		return drive(x), mat.NewDense(3, 3, []float64{1, 0, -10 * math.Sin(x[2]), 0, 1, 10 * math.Cos(x[2]), 0, 0, 1})
	}
	start := kalman.Gaussian{Mean: []float64{0, 0, 0}, Covariance: kalman.Diagonal(0.01, 0.01, headingSigma*headingSigma)}
	extended, unscented := kalman.NewExtended(start, 2), kalman.NewUnscented(start, 2)
	check(extended.Predict(driveWithJacobian, nil))
	check(unscented.Predict(drive, nil))

	rng := rand.New(rand.NewPCG(4, 4))
	ends := make([]float64, 100000)
	for i := range ends {
		ends[i] = drive([]float64{0.1 * rng.NormFloat64(), 0.1 * rng.NormFloat64(), headingSigma * rng.NormFloat64()})[0]
	}
	mean, sigma := stat.MeanStdDev(ends, nil)
	fmt.Printf("many robots: x = %.1f ± %.1f m\n", mean, sigma)
	fmt.Printf("extended:    x = %.1f ± %.1f m\n", extended.Mean[0], extended.Sigma(0))
	fmt.Printf("unscented:   x = %.1f ± %.1f m\n", unscented.Mean[0], unscented.Sigma(0))
	// Output:
	// many robots: x = 9.6 ± 0.6 m
	// extended:    x = 10.0 ± 0.1 m
	// unscented:   x = 9.6 ± 0.6 m
}

// A gate refuses a reading that is too far from its prediction to be believed.
func ExampleReading_gate() {
	f := kalman.NewLinear(kalman.Scalar(0, 1))
	for _, measured := range []float64{50, 1} {
		innovation := must(f.Update(mat.NewDense(1, 1, []float64{1}), kalman.Reading{Value: []float64{measured}, Noise: kalman.Diagonal(1), Gate: 0.99}))
		fmt.Printf("NIS %.1f against %.1f: used %t, mean %.1f\n", innovation.NIS, kalman.ChiSquareGate(0.99, 1), innovation.Used, f.Mean[0])
	}
	// Output:
	// NIS 1250.0 against 6.6: used false, mean 0.0
	// NIS 0.5 against 6.6: used true, mean 0.5
}

// A walker starts at 0, is unseen for four random steps, and is then found at 8. While filtering, doubt grows until
// the reading. In hindsight the path is a straight line, and the doubt is greatest halfway.
func ExampleFilter_Smooth() {
	one := mat.NewDense(1, 1, []float64{1})
	f := kalman.NewLinear(kalman.Scalar(0, 1e-9))
	f.Record = true
	for range 4 {
		check(f.Predict(kalman.LinearMotion{Transition: one, Noise: kalman.Diagonal(1)}))
	}
	must(f.Update(one, kalman.Reading{Value: []float64{8}, Noise: kalman.Diagonal(1e-9)}))
	for _, belief := range must(f.Smooth()) {
		fmt.Printf("%.0f, variance %.2f\n", belief.Mean[0], belief.Variance(0))
	}
	// Output:
	// 0, variance 0.00
	// 2, variance 0.75
	// 4, variance 1.00
	// 6, variance 0.75
	// 8, variance 0.00
}
