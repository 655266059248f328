package sim

import (
	"math"
	"math/cmplx"
)

const (
	arrived = 0.02 // m
	aligned = 0.03 // rad
)

// driver steers the robot along its legs by pure pursuit, within its limits of acceleration.
type driver struct {
	Drive
	random random
	step   float64

	velocity  motion
	movesDone int
	moveStart float64

	legs      int // begun so far
	from      complex128
	goal      Waypoint
	pivoting  bool
	waitUntil float64
}

// steer returns the velocity to hold for one step from time t.
func (d *driver) steer(t float64, robot place) motion {
	var wanted motion
	if !during(d.Parked, t) {
		wanted = d.command(t, robot)
	}
	change, limit := wanted.move-d.velocity.move, d.Acceleration*d.step
	if size := cmplx.Abs(change); size > limit {
		wanted.move = d.velocity.move + scale(change, limit/size)
	}
	const turnAcceleration = 3 // rad/s²
	wanted.turn = d.velocity.turn + clamp(wanted.turn-d.velocity.turn, turnAcceleration*d.step)
	d.velocity = wanted
	return wanted
}

func (d *driver) command(t float64, robot place) motion {
	for ; d.movesDone < len(d.Moves); d.movesDone++ {
		move := d.Moves[d.movesDone]
		if t < d.moveStart+move.For {
			return motion{complex(move.Forward, move.Sideways), move.Turn}
		}
		d.moveStart += move.For
	}
	if t < d.waitUntil || len(d.Route) == 0 && d.Wander == nil {
		return motion{}
	}
	if d.legs == 0 {
		d.beginLeg(robot.at, true)
	}
	lookahead := max(0.3, 1.2*d.Speed/d.TurnRate, 3*d.Speed*d.step)
	end := complex(d.goal.X, d.goal.Y)
	direction := cmplx.Rect(1, cmplx.Phase(end-d.from))
	left := real((end - robot.at) / direction)
	switch stops := d.goal.Stop > 0; {
	case stops && left < arrived:
		d.waitUntil = t + d.goal.Stop
		d.beginLeg(robot.at, true)
		return motion{}
	case !stops && left < lookahead:
		d.beginLeg(end, false)
		return d.velocity
	}

	speed := d.Speed
	if d.goal.Stop > 0 {
		speed = min(speed, math.Sqrt(d.Acceleration*left), left/d.step)
	}
	carrot := robot.sees(end + scale(direction, lookahead-left))
	if d.goal.Slide {
		return motion{move: cmplx.Rect(speed, cmplx.Phase(carrot))}
	}
	if d.goal.Reverse {
		carrot, speed = -carrot, -speed
	}
	off := cmplx.Phase(carrot)
	d.pivoting = math.Abs(off) > math.Pi/2 || d.pivoting && math.Abs(off) > aligned
	if d.pivoting {
		return motion{turn: clamp(off*min(2.5, 0.7/d.step), d.TurnRate)}
	}
	speed *= max(0.4, math.Cos(off))
	return motion{complex(speed, 0), clamp(2*math.Abs(speed)*math.Sin(off)/lookahead, d.TurnRate)}
}

func (d *driver) beginLeg(from complex128, pivot bool) {
	d.from, d.pivoting = from, pivot
	if len(d.Route) > 0 {
		d.goal = d.Route[d.legs%len(d.Route)]
	} else {
		d.goal = d.randomWaypoint()
	}
	d.legs++
}

func (d *driver) randomWaypoint() Waypoint {
	at := d.random.inside(*d.Wander)
	next := Waypoint{X: real(at), Y: imag(at), Slide: d.random.chance(0.5) && d.Holonomic}
	next.Reverse = d.random.chance(0.3) && d.pivoting
	if d.random.chance(0.3) {
		next.Stop = d.random.between(1, 5)
	}
	return next
}
