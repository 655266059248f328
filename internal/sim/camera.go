package sim

import (
	"math"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

// Camera makes a Detector measure the whole pose of each tag. Its field of view is a cone.
// The detector's range noise lies along the line of sight, and its bearing noise across it.
type Camera struct {
	Pitch      float64 `yaml:"pitch" range:"-1.6,1.6"`   // rad, as it is declared: π/2 looks down
	PitchError float64 `yaml:"pitch_error" range:"-1,1"` // rad: true less declared
	RollError  float64 `yaml:"roll_error" range:"-1,1"`  // rad
	TiltNoise  float64 `yaml:"tilt_noise" range:"0,0.2"` // rad about each axis in the tag's plane, for each metre of range
	SpinNoise  float64 `yaml:"spin_noise" range:"0,0.2"` // rad about the tag's normal
	Mirrors    float64 `yaml:"mirrors" range:"0,1"`      // share of poses from beyond 2 m that are mirrored about the line of sight
	ZInwards   bool    `yaml:"z_inwards"`                // a tag's z axis points into it, as AprilTag has it
}

// DefaultCamera returns one that looks ahead.
func DefaultCamera() *Camera { return &Camera{TiltNoise: 0.02, SpinNoise: 0.004, Mirrors: 0.1} }

// TagPose is a tag in the camera's frame, which has body axes.
type TagPose struct {
	ID   string
	Pose tf.Transform
}

// TagPoses returns what the camera with this sensor index saw in the current event.
func (s *Simulation) TagPoses(sensor int) []TagPose {
	return s.sources[sensor].instrument.(*camera).poses
}

type camera struct {
	*scanner
	ground Ground
	poses  []TagPose
}

func (c *camera) measure(r random, t float64, robot moment) localization.Reading {
	const mirrorsBeyond, leastFacing = 2, 0.3 // m, and the cosine of the angle from which a tag can still be read
	declared := c.Mount.transform(0, c.Camera.Pitch)
	actual := Pose{c.Mount.X + c.MountError.X, c.Mount.Y + c.MountError.Y, c.Mount.Z + c.MountError.Z, c.Mount.Yaw + c.MountError.Yaw}.transform(0, c.Camera.Pitch)
	actual.Rotation = actual.Rotation.Compose(tf.FromRPY(0, c.Camera.PitchError, 0)).Compose(turnBy(declared.Rotation.Inverse().Apply(tf.Vector{X: c.Camera.RollError})))
	cameraFromMap := c.ground.standing(robot.place).Compose(actual).Inverse()
	c.gather(robot.place.at)
	c.poses, c.reading.List, c.reading.Range = c.poses[:0], c.reading.List[:0], localization.RangePlanar
	for _, i := range c.near {
		p := &c.posts[i]
		pose := cameraFromMap.Compose(p.tag(t))
		distance := pose.Translation.Norm()
		sight, normal := pose.Translation.Scale(1/distance), pose.Rotation.Apply(tf.Vector{Z: 1})
		if distance < c.MinRange || distance > c.MaxRange || sight.X < math.Cos(c.FieldOfView/2) || -normal.Dot(sight) < leastFacing ||
			c.hidden(t, c.trulyAt(robot.place).at, p.position(t)) || r.chance(c.Misses) {
			continue
		}
		if axis := sight.Cross(normal); r.chance(c.Camera.Mirrors) && distance > mirrorsBeyond {
			pose.Rotation = tf.Rotation{X: axis.X, Y: axis.Y, Z: axis.Z, W: -normal.Dot(sight)}.Compose(pose.Rotation)
		}
		tilt := min(c.Camera.TiltNoise*distance, 0.3)
		pose.Rotation = pose.Rotation.Compose(turnBy(tf.Vector{X: r.normal(tilt), Y: r.normal(tilt), Z: r.normal(c.Camera.SpinNoise)}))
		across := sight.Cross(tf.Vector{X: r.NormFloat64(), Y: r.NormFloat64(), Z: r.NormFloat64()}).Scale(c.PositionNoise + c.BearingNoise*distance)
		pose.Translation = sight.Scale(c.RangeScale*distance + r.normal(c.RangeNoise+c.RangeNoiseShare*distance)).Add(across)
		c.reading.List = append(c.reading.List, p.sighting(tf.Transform{Rotation: tf.FromRPY(0, c.Camera.Pitch, 0)}.Compose(pose)))
		if c.Camera.ZInwards {
			pose.Rotation = pose.Rotation.Compose(tf.Rotation{X: 1})
		}
		c.poses = append(c.poses, TagPose{p.id, pose})
	}
	return &c.reading
}

// tag returns mapFromTag, with x to the right in the printed image and z out of it.
func (p *post) tag(t float64) tf.Transform {
	at := p.position(t)
	switch pose := (Pose{real(at), imag(at), p.z, p.yaw}); p.on {
	case Floor:
		return pose.transform(0, 0)
	case Ceiling:
		return pose.transform(math.Pi, 0)
	default:
		pose.Yaw += math.Pi / 2
		return pose.transform(math.Pi/2, 0)
	}
}

// sighting takes the tag's pose in the camera's level frame.
func (p *post) sighting(pose tf.Transform) localization.Sighting {
	at, normal := pose.Translation, pose.Rotation.Apply(tf.Vector{Z: 1})
	s := localization.Sighting{
		ID: p.id, HasRange: true, HasBearing: true, Range: math.Hypot(at.X, at.Y), Bearing: math.Atan2(at.Y, at.X), Height: at.Z,
		Attitude: localization.Upright, Yaw: math.Atan2(normal.Y, normal.X),
	}
	// The angle about the vertical that comes nearest to the rotation, or to it after half a turn about x.
	switch q := pose.Rotation; p.on {
	case Floor:
		s.Attitude, s.Yaw = localization.Flat, wrap(2*math.Atan2(q.Z, q.W))
	case Ceiling:
		s.Attitude, s.Yaw = localization.Flat, wrap(2*math.Atan2(q.Y, q.X))
	}
	return s
}
