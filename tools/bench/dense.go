package main

import (
	"gonum.org/v1/gonum/mat"

	"landmark_ekf/localization/kalman"
)

const denseStates = 16

// denseEKF is the baseline: a textbook filter of 16 states on mat.Dense, with its matrices allocated once.
// Only the first three states mean anything, but dense products cost the same whatever they hold.
// Its models are those of kalman.Unicycle. Its algebra is its own, since kalman allocates and would be a slower baseline.
type denseEKF struct {
	x, correction, innovation   *mat.VecDense
	p, f, q, h, r, identity     *mat.Dense
	square, keep, pht, gain, kr *mat.Dense
	s, sInverse                 *mat.Dense
}

func newDenseEKF() *denseEKF {
	const n = denseStates
	diagonal := func(size int, value float64) *mat.Dense {
		m := mat.NewDense(size, size, nil)
		for i := range size {
			m.Set(i, i, value)
		}
		return m
	}
	e := &denseEKF{
		x: mat.NewVecDense(n, nil), correction: mat.NewVecDense(n, nil), innovation: mat.NewVecDense(2, nil),
		p: diagonal(n, 1), f: diagonal(n, 1), q: diagonal(n, 1e-4), h: mat.NewDense(2, n, nil), r: diagonal(2, 1e-2), identity: diagonal(n, 1),
		square: diagonal(n, 0), keep: diagonal(n, 0), pht: mat.NewDense(n, 2, nil), gain: mat.NewDense(n, 2, nil), kr: mat.NewDense(n, 2, nil),
		s: diagonal(2, 0), sInverse: diagonal(2, 0),
	}
	// Calibration states couple to everything. Zeros here would let gonum skip work that a real filter has.
	e.p.Apply(func(_, _ int, v float64) float64 { return v + 0.01 }, e.p)
	return e
}

func (e *denseEKF) pose() []float64 { return e.x.RawVector().Data[:3] }

// predict drives a distance along a turn.
func (e *denseEKF) predict(distance, turn float64) {
	next, jacobian := kalman.UnicycleMotion(distance, turn)(e.pose())
	copy(e.pose(), next)
	e.f.Copy(jacobian) // into the top left corner
	e.square.Mul(e.f, e.p)
	e.p.Mul(e.square, e.f.T())
	e.p.Add(e.p, e.q)
}

// sight fuses the range and bearing of a landmark at (x, y), with the covariance in Joseph form.
func (e *denseEKF) sight(x, y, distance, bearing float64) error {
	expected, jacobian := kalman.RangeBearing(x, y, kalman.Mount{})(e.pose())
	e.innovation.SetVec(0, distance-expected[0])
	e.innovation.SetVec(1, kalman.WrapAngle(bearing-expected[1]))
	e.h.Copy(jacobian)

	e.pht.Mul(e.p, e.h.T())
	e.s.Mul(e.h, e.pht)
	e.s.Add(e.s, e.r)
	if err := e.sInverse.Inverse(e.s); err != nil {
		return err
	}
	e.gain.Mul(e.pht, e.sInverse)
	e.correction.MulVec(e.gain, e.innovation)
	e.x.AddVec(e.x, e.correction)

	e.keep.Mul(e.gain, e.h)
	e.keep.Sub(e.identity, e.keep)
	e.square.Mul(e.keep, e.p)
	e.p.Mul(e.square, e.keep.T())
	e.kr.Mul(e.gain, e.r)
	e.square.Mul(e.kr, e.gain.T())
	e.p.Add(e.p, e.square)
	return nil
}
