package adapter

import (
	"math"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

// This file keeps the base's height and tilt over time, and turns motion along a slope into motion in the map plane.
// Odometry that tilts is believed. Most is planar, and then the tilt is an IMU's.

// Each edge of attitudes goes from the point of the map plane under the base, with the base's heading, to the base.
const groundFrame, byOdometry, byIMU = "ground", "odometry", "imu"

// ground is what is known of how the base stands.
type ground struct {
	attitudes    tf.Tree
	inclinometer inclinometer

	odometryRises, odometryTilts, imuTilts bool // since the start
}

func tilts(q tf.Rotation) bool { return math.Abs(q.X)+math.Abs(q.Y) > 1e-9 }

// moves reports whether the base has ever been off the map plane.
func (g *ground) moves() bool { return g.odometryRises || g.odometryTilts || g.imuTilts }

func (g *ground) noteOdometry(stamp localization.Time, odomFromBase *tf.Transform) {
	q, height := odomFromBase.Rotation, odomFromBase.Translation.Z
	if g.odometryRises, g.odometryTilts = g.odometryRises || height != 0, g.odometryTilts || tilts(q); g.odometryRises || g.odometryTilts {
		tilt := tf.FromYaw(-q.Yaw()).Compose(q)
		_ = g.attitudes.Set(groundFrame, byOdometry, stamp, tf.Transform{Translation: tf.Vector{Z: height}, Rotation: tilt}) // it is finite
	}
}

// noteIMU returns the tilt at the IMU's stamp.
func (g *ground) noteIMU(source *Adapter, in *inertial, path *trajectory) tf.Rotation {
	if c := &g.inclinometer; c.takes(source) {
		if c.add(source.Stamp(), in, path); c.sloped || g.imuTilts {
			g.imuTilts = true
			_ = g.attitudes.Set(groundFrame, byIMU, source.Stamp(), tf.Transform{Rotation: c.tilt()}) // it is finite
		}
		return c.tilt()
	}
	return g.imuTilt(source.Stamp())
}

// imuTilt returns none where the IMU is silent.
func (g *ground) imuTilt(stamp localization.Time) tf.Rotation {
	if g.imuTilts {
		if found, _ := g.attitudes.Lookup(groundFrame, byIMU, stamp); found.Gap.Abs() < staleAfter {
			return found.Rotation
		}
	}
	return tf.NoRotation
}

// place returns groundFromSensor: the mount with the base's height and tilt at the stamp.
func (g *ground) place(baseFromSensor tf.Transform, stamp localization.Time) tf.Transform {
	if !g.moves() {
		return baseFromSensor
	}
	groundFromBase, _ := g.attitudes.Lookup(groundFrame, byOdometry, stamp)
	if !g.odometryTilts {
		groundFromBase.Rotation = g.imuTilt(stamp)
	}
	return groundFromBase.Compose(baseFromSensor)
}

// doubt returns the variance of the tilt, in rad² on each axis.
func (g *ground) doubt() float64 {
	if g.odometryTilts {
		return 0
	}
	return g.inclinometer.doubt()
}

// levelTwist returns a velocity, or a short motion, along the ground as it is seen from above.
func (g *ground) levelTwist(t localization.Twist, tilt tf.Rotation) localization.Twist {
	if tilt == tf.NoRotation {
		return t
	}
	// An offset of the IMU would shorten every distance, so only the slope that it cannot explain counts.
	sure := 1 - 3*math.Sqrt(g.inclinometer.offset.variance)/leanOf(tilt.Apply(zAxis))
	m := tf.NoRotation.Slerp(tilt, max(sure, 0)).Matrix()
	return localization.Twist{Forward: m[0][0]*t.Forward + m[0][1]*t.Sideways, Sideways: m[1][1] * t.Sideways, Turn: levelTurn(t.Turn, tilt)}
}

// levelTurn returns the change of heading for a turn about the base's z axis: cos(roll)/cos(pitch) times as much.
func levelTurn(turn float64, tilt tf.Rotation) float64 {
	m := tilt.Matrix()
	return turn * m[1][1] / m[0][0]
}

// leveller follows a planar odometry's pose, and shortens its steps on a slope.
type leveller struct {
	raw, level localization.Pose
	stamp      localization.Time
}

func (l *leveller) follow(g *ground, stamp localization.Time, raw localization.Pose, tilt tf.Rotation) localization.Pose {
	const atOrigin = 0.02 // m: after a gap, that is how the estimator knows a restart
	switch restarted := stamp.Sub(l.stamp).Abs() > staleAfter/2 && math.Hypot(raw.X, raw.Y) < atOrigin; {
	case raw == l.raw:
	case restarted, l.stamp == 0, l.level == l.raw && tilt == tf.NoRotation:
		l.level = raw
	default:
		step := l.raw.Between(raw)
		level := g.levelTwist(localization.Twist{Forward: step.X, Sideways: step.Y, Turn: step.Yaw}, tilt)
		l.level = l.level.Compose(localization.Pose{X: level.Forward, Y: level.Sideways, Yaw: level.Turn})
	}
	l.raw, l.stamp = raw, stamp
	return l.level
}
