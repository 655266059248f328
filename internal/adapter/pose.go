package adapter

import (
	"math"
	"slices"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
	"landmark_ekf/msgs"
)

var (
	orientedTypes = []string{"geometry_msgs/PoseWithCovarianceStamped", "geometry_msgs/PoseStamped", "nav_msgs/Odometry"}
	poseTypes     = append(slices.Clone(orientedTypes), "geometry_msgs/PointStamped")
	poseParts     = []Part{Position, Yaw}
)

// poseFix reads PoseWithCovarianceStamped, PoseStamped, nav_msgs/Odometry and PointStamped as absolute poses.
type poseFix struct {
	*Adapter
	child      string
	pose       msgs.Pose
	covariance [36]float64
	reading    localization.PoseFix

	isPoint  bool
	position localization.PositionFix // in place of the reading, for a body off the base that has no heading
	heading  *localization.Heading    // in place of the reading, for a sensor of kind heading

	hasTurned    bool // the source has sent a heading other than the identity
	lastPosition msgs.Vector3
	lastStamp    localization.Time
}

func newPoseFix(a *Adapter, _ string) converter { return &poseFix{Adapter: a} }

func (p *poseFix) bind(b *msgs.Binder) {
	p.header.Bind(b.At("header"))
	if b.Has("child_frame_id") {
		b.String("child_frame_id", &p.child)
	}
	if p.isPoint = b.Has("point"); p.isPoint {
		p.pose.Position.Bind(b.At("point"))
		return
	}
	if !b.Has("pose.covariance") {
		p.pose.Bind(b.At("pose"))
		return
	}
	p.pose.Bind(b.At("pose.pose"))
	b.Floats("pose.covariance", p.covariance[:])
}

func (p *poseFix) convert(emit Emit) error {
	q := &p.pose.Orientation
	if anyNaN(q.X, q.Y, q.Z, q.W) {
		*q = msgs.Quaternion{} // both say that there is none
	}
	if !finitePose(&p.pose) || anyNaN(p.covariance[0], p.covariance[7]) {
		return ErrNotFinite
	}
	if p.heading == nil && (!usable(p.covariance[0], hugePositionVariance) || !usable(p.covariance[7], hugePositionVariance)) {
		return ErrAbsent
	}
	if p.isPoint && p.pose == (msgs.Pose{}) {
		return ErrNoFix
	}
	frameFromBody := transformOf(&p.pose)
	rotation, oriented := frameFromBody.Rotation.Normalized()
	if frameFromBody.Rotation = rotation; p.pose == (msgs.Pose{}) {
		return ErrQuaternion // nothing was filled in, as when motion capture loses the body
	}
	mapFromFrame, err := p.placeFrame(tf.Name(p.header.Frame))
	if err != nil {
		return err
	}
	mount, err := p.bodyMount(p.frameOr(p.child), p.Stamp(), nil)
	if err != nil {
		return err
	}

	mapFromBody := mapFromFrame.Compose(frameFromBody)
	body := mapFromBody.Planar()
	p.reading = localization.PoseFix{Pose: body, NoYaw: !oriented || !p.hasHeading()}
	p.lastPosition, p.lastStamp = p.pose.Position, p.Stamp()
	p.setCovariance(mapFromFrame.Rotation)
	if !p.reading.NoYaw && mount.Transform != tf.Identity {
		p.reading.Pose = mapFromBody.Compose(mount.Inverse()).Planar()
		if c := &p.reading.Covariance; c[0][0] > 0 && c[1][1] > 0 {
			shift(c, p.reading.Pose.X-body.X, p.reading.Pose.Y-body.Y)
		}
	}
	switch r := &p.reading; {
	case p.heading != nil && r.NoYaw:
		return ErrUnfilled
	case p.heading != nil:
		*p.heading = localization.Heading{Yaw: kalman.WrapAngle(p.config.leftward()*r.Pose.Yaw + p.config.YawOffset), Variance: r.Covariance[2][2]}
		emit(p.Stamp(), p.heading)
	case r.NoYaw && mount.Translation != (tf.Vector{}): // only the estimator knows which way the base lies from the body
		c, arm := &r.Covariance, p.env.ground.place(mount.Transform, p.Stamp()).Translation
		p.position = localization.PositionFix{
			X: r.Pose.X, Y: r.Pose.Y, Covariance: [2][2]float64{{c[0][0], c[0][1]}, {c[1][0], c[1][1]}},
			Antenna: localization.Mount{Pose: localization.Pose{X: arm.X, Y: arm.Y}, Z: arm.Z},
		}
		emit(p.Stamp(), &p.position)
	default:
		emit(p.Stamp(), r)
	}
	return nil
}

// hasHeading reports whether the message's rotation was measured. A yaw variance of NaN vouches for none.
// An exact identity is also what a new message holds, so it needs a sign that the source fills it in.
func (p *poseFix) hasHeading() bool {
	variance := p.covariance[35]
	if !usable(variance, hugeVariance) || !p.config.Uses(Yaw) {
		return false
	}
	q := &p.pose.Orientation
	p.hasTurned = p.hasTurned || q.X != 0 || q.Y != 0 || q.Z != 0
	// A simulator or motion capture may be at rest just there. A source of positions may start so too, so neither sign is kept.
	atOrigin := p.pose.Position == msgs.Vector3{}
	atRest := variance > 0 && p.pose.Position == p.lastPosition && p.Stamp() != p.lastStamp
	return p.hasTurned || atOrigin || atRest
}

// placeFrame returns mapFromFrame for the frame that the poses are given in.
func (p *poseFix) placeFrame(frame string) (tf.Transform, error) {
	if frame == "" || frame == p.env.Map {
		return tf.Identity, nil
	}
	found, ok := p.env.Tree.Lookup(p.env.Map, frame, p.Stamp())
	switch {
	case ok && found.Static:
	case p.env.isOdomFrame(frame): // its place in the map is our own estimate
		if p.once("relative") {
			p.sayf("its poses are in the odometry frame %q, so they are not absolute: make it a sensor of kind odometry, or publish them in %q", frame, p.env.Map)
		}
		return tf.Identity, ErrNotAbsolute
	case ok:
	case !p.mounts.impatient:
		p.mounts.sought = frame
		return tf.Identity, ErrNoMount
	case p.once("foreign"):
		p.sayf("TF does not join %q to %q, so the two are taken to be the same frame", frame, p.env.Map)
	}
	return found.Transform, nil
}

// setCovariance takes x, y and yaw from the message's matrix, in the map's axes.
func (p *poseFix) setCovariance(mapFromFrame tf.Rotation) {
	m := mapFromFrame.Matrix()
	rows := [3][6]float64{{m[0][0], m[0][1], m[0][2]}, {m[1][0], m[1][1], m[1][2]}, {3: m[2][0], m[2][1], m[2][2]}}
	if p.reading.NoYaw {
		rows[2] = [6]float64{}
	}
	c := &p.reading.Covariance
	for i := range 6 {
		for j := range 6 {
			ii, jj := p.covariance[7*i], p.covariance[7*j]
			if !usable(ii, hugePositionVariance) || !usable(jj, hugePositionVariance) {
				continue
			}
			stated := ii
			if i != j {
				stated = boundedCovariance(p.covariance[6*min(i, j)+max(i, j)], ii, jj)
			}
			for r := 0; r < 3 && stated != 0; r++ {
				for s := r; s < 3; s++ {
					c[r][s] += rows[r][i] * stated * rows[s][j]
				}
			}
		}
	}
	xx, yy, aa, xy, xa, ya := max(c[0][0], 0), max(c[1][1], 0), max(c[2][2], 0), c[0][1], c[0][2], c[1][2]
	if determinant := xx*(yy*aa-ya*ya) - xy*(xy*aa-ya*xa) + xa*(xy*ya-yy*xa); determinant <= 0 {
		xa, ya = 0, 0
	}
	if boundedCovariance(xy, xx, yy) != xy {
		xy, xa, ya = 0, 0, 0
	}
	*c = localization.Covariance{{xx, xy, xa}, {xy, yy, ya}, {xa, ya, aa}}
}

// shift moves a pose's covariance to a point of the same body that lies at dx, dy in the map.
func shift(c *localization.Covariance, dx, dy float64) {
	lever := [2]float64{-dy, dx} // the point's motion for a radian of yaw
	for i := range 2 {
		for j := range 2 {
			c[i][j] += lever[i]*c[2][j] + lever[j]*c[i][2] + lever[i]*lever[j]*c[2][2]
		}
	}
	c[1][0] = c[0][1]
	for i := range 2 {
		c[i][i] = math.Max(c[i][i], 0)
		c[i][2] += lever[i] * c[2][2]
		c[2][i] = c[i][2]
	}
}
