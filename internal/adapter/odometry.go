package adapter

import (
	"slices"
	"strconv"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/msgs"
)

// odometry reads nav_msgs/Odometry, TwistWithCovarianceStamped, TwistStamped, and the odometry's transform on /tf.
type odometry struct {
	*Adapter
	transforms                      *msgs.TFMessage // nil unless it reads /tf
	typeHasPose                     bool
	child                           string
	pose                            msgs.Pose
	poseVariance                    [1]float64 // of x, which carries the marks
	twist                           msgs.Twist
	linearVariance, angularVariance [3]float64

	odomFromBase tf.Transform
	tilts        bool // its pose is in space, so it needs no levelling
	leveller     leveller
	reading      localization.Odometry

	partial       bool              // use leaves something out
	whole, wanted localization.Pose // the last pose, and the same without those parts
	wantedAt      localization.Time
}

var (
	odometryTypes = []string{"nav_msgs/Odometry", "geometry_msgs/TwistWithCovarianceStamped", "geometry_msgs/TwistStamped", tfMessage, oldTFMessage}
	odometryParts = []Part{Forward, Sideways, Turn}
)

func newOdometry(a *Adapter, typeName string) converter {
	o := &odometry{Adapter: a, partial: slices.ContainsFunc(odometryParts, func(part Part) bool { return !a.config.Uses(part) })}
	if OnTF(typeName) {
		o.transforms, o.typeHasPose = new(msgs.TFMessage), true
		o.linearVariance[0] = -1 // there is no twist
	}
	return o
}

func (o *odometry) bind(b *msgs.Binder) {
	if o.transforms != nil {
		o.transforms.Bind(b)
		return
	}
	o.header.Bind(b.At("header"))
	if o.typeHasPose = b.Has("pose"); o.typeHasPose {
		b.String("child_frame_id", &o.child)
		o.pose.Bind(b.At("pose.pose"))
		bindDiagonal(b, "pose.covariance", 6, 0, o.poseVariance[:])
	}
	if !b.Has("twist.covariance") {
		o.twist.Bind(b.At("twist"))
		return
	}
	o.twist.Bind(b.At("twist.twist"))
	bindDiagonal(b, "twist.covariance", 6, 0, o.linearVariance[:])
	bindDiagonal(b, "twist.covariance", 6, 3, o.angularVariance[:])
}

// bindDiagonal ties variances to the diagonal of a square matrix, from the given row on.
func bindDiagonal(b *msgs.Binder, matrix string, side, first int, variances []float64) {
	for i := range variances {
		b.Float(matrix+"["+strconv.Itoa((first+i)*(side+1))+"]", &variances[i])
	}
}

func (o *odometry) convert(emit Emit) error {
	if o.transforms != nil {
		return o.convertTransforms(emit)
	}
	return o.convertMessage(emit)
}

func (o *odometry) convertMessage(emit Emit) error {
	o.reading = localization.Odometry{}
	if !finitePose(&o.pose) || !finiteVector(o.twist.Linear) || !finiteVector(o.twist.Angular) ||
		anyNaN(o.poseVariance[0]) || anyNaN(o.linearVariance[:]...) || anyNaN(o.angularVariance[:]...) {
		return ErrNotFinite
	}
	baseFromChild, err := o.childMount()
	if err != nil {
		return err
	}
	o.setTwist(baseFromChild)
	if err := o.setPose(baseFromChild); err != nil {
		return err
	}
	if !o.reading.HasPose && !o.reading.HasTwist {
		return ErrAbsent
	}
	o.env.now = o.Stamp()
	if o.reading.HasPose && o.env.follow(o.Adapter) {
		o.env.odomFrame = tf.Name(o.header.Frame)
		o.env.ground.noteOdometry(o.Stamp(), &o.odomFromBase)
	}
	if o.reading.HasPose {
		o.env.trajectory.addPose(o.Adapter, o.reading.Pose)
	} else {
		o.env.trajectory.addTwist(o.Adapter, byTwist, o.reading.Twist)
	}
	if o.level(); o.partial {
		o.keepWanted()
	}
	emit(o.Stamp(), &o.reading)
	return nil
}

// level turns the reading of a planar odometry on a slope into motion in the map plane.
func (o *odometry) level() {
	r := &o.reading
	if o.tilts = o.tilts || r.HasPose && tilts(o.odomFromBase.Rotation); o.tilts {
		return
	}
	tilt := o.env.ground.imuTilt(o.Stamp())
	if r.Twist = o.env.ground.levelTwist(r.Twist, tilt); r.HasPose {
		r.Pose = o.leveller.follow(&o.env.ground, o.Stamp(), r.Pose, tilt)
	}
}

// keepWanted leaves out the parts of the motion that are not to be used. Its pose then follows the others alone.
func (o *odometry) keepWanted() {
	r := &o.reading
	var step localization.Twist
	if r.HasPose && o.wantedAt != 0 {
		step.Forward, step.Sideways, step.Turn = geometry.Log(o.whole.Between(r.Pose))
	}
	if seconds := o.Stamp().SecondsSince(o.wantedAt); !r.HasTwist && seconds > 0 { // only a twist can say that a part is not measured
		r.Twist = localization.Twist{Forward: step.Forward / seconds, Sideways: step.Sideways / seconds, Turn: step.Turn / seconds}
	}
	r.HasTwist = true
	if !o.config.Uses(Forward) {
		step.Forward, r.Twist.Forward, r.TwistVariance.Forward = 0, 0, unusedVariance
	}
	if !o.config.Uses(Sideways) {
		step.Sideways, r.Twist.Sideways, r.TwistVariance.Sideways = 0, 0, unusedVariance
	}
	if !o.config.Uses(Turn) {
		step.Turn, r.Twist.Turn, r.TwistVariance.Turn = 0, 0, unusedVariance
	}
	if r.HasPose {
		if r.Pose != o.whole {
			o.wanted = advanced(o.wanted, step, 1)
		}
		o.whole, o.wantedAt, r.Pose = r.Pose, o.Stamp(), o.wanted
	}
}

// childMount places the frame whose motion the message describes.
func (o *odometry) childMount() (*placed, error) {
	frame := o.header.Frame
	if o.typeHasPose {
		frame = o.child
	}
	if frame = o.frameOr(frame); o.env.Base == "" {
		frame = "" // this message is about to name the base
	}
	return o.bodyMount(frame, o.Stamp(), nil)
}

func (o *odometry) setTwist(baseFromChild *placed) {
	linear, angular := tf.Vector(o.twist.Linear), tf.Vector(o.twist.Angular)
	variance := localization.Twist{Forward: orUnused(o.linearVariance[0]), Sideways: orUnused(o.linearVariance[1]), Turn: orUnused(o.angularVariance[2])}
	if baseFromChild != &onBase {
		childFromBase := baseFromChild.Rotation.Inverse()
		angular = baseFromChild.Rotation.Apply(angular)
		linear = baseFromChild.Rotation.Apply(linear).Sub(angular.Cross(baseFromChild.Translation))
		variance = localization.Twist{
			Forward:  along(childFromBase.Apply(xAxis), o.linearVariance, hugeVariance),
			Sideways: along(childFromBase.Apply(yAxis), o.linearVariance, hugeVariance),
			Turn:     along(childFromBase.Apply(zAxis), o.angularVariance, hugeVariance),
		}
	}
	if o.linearVariance[0] < 0 || variance.Forward == unusedVariance && variance.Turn == unusedVariance {
		return
	}
	if variance.Sideways == unusedVariance {
		linear.Y = 0
	}
	o.reading.HasTwist, o.reading.TwistVariance = true, variance
	o.reading.Twist = localization.Twist{Forward: linear.X, Sideways: linear.Y, Turn: angular.Z}
}

func (o *odometry) setPose(baseFromChild *placed) error {
	// A pose's variance may have grown huge honestly, and its increments are then still good.
	// So a huge one only yields to a twist that vouches for itself.
	twistVouches := o.reading.HasTwist && o.reading.TwistVariance.Forward > 0
	if o.pose == (msgs.Pose{}) || o.poseVariance[0] < 0 || o.poseVariance[0] >= hugePositionVariance && twistVouches {
		return nil
	}
	rotation, ok := tf.Rotation(o.pose.Orientation).Normalized()
	if !ok {
		return ErrQuaternion
	}
	pose := &o.odomFromBase
	if pose.Translation, pose.Rotation = tf.Vector(o.pose.Position), rotation; baseFromChild != &onBase {
		*pose = pose.Compose(baseFromChild.Inverse())
	}
	o.reading.HasPose, o.reading.Pose = true, localization.Pose{X: pose.Translation.X, Y: pose.Translation.Y, Yaw: pose.Rotation.Yaw()}
	return nil
}

// Frames returns the odometry frame and the base frame that the last odometry message named. A twist names neither,
// and a sensor with a mount of its own does not name the base.
func (a *Adapter) Frames() (odom, base string) {
	o, ok := a.converter.(*odometry)
	if !ok || !o.typeHasPose {
		return "", ""
	}
	if a.mounts.given == nil {
		base = a.frameOr(o.child)
	}
	return tf.Name(a.header.Frame), base
}

// OdomFromBase returns the pose of the last odometry message, with its height and tilt, if it had one.
func (a *Adapter) OdomFromBase() (tf.Transform, bool) {
	if o, ok := a.converter.(*odometry); ok && o.reading.HasPose {
		return o.odomFromBase, true
	}
	return tf.Identity, false
}
