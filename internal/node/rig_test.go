package node_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

const (
	epoch     = node.Time(1_800_000_000 * time.Second)
	year      = 8766 * time.Hour
	beat      = 10 * time.Millisecond // the IMU's period; odometry takes two beats, and landmarks twenty
	speed     = 0.5                   // m/s, on a circle about the map's origin
	radius    = 2.0                   // m
	typeScan  = "mrpt_msgs/ObservationRangeBearing"
	typeTF    = "tf2_msgs/TFMessage"
	typePose  = "geometry_msgs/PoseWithCovarianceStamped"
	typeOdom  = "nav_msgs/Odometry"
	tolerance = 200 * time.Millisecond // the default transform_tolerance
)

var mapFromOdom = localization.Pose{X: 1, Y: -3, Yaw: 0.7}

// rig is a robot, and a driver that keeps the node's messages in memory.
type rig struct {
	testing.TB
	*node.Node
	setup   node.Setup
	options node.Options
	inputs  map[string][]*node.Input
	noise   *rand.Rand

	now         node.Time     // the driver's clock
	robot       node.Time     // the robot's
	driven      time.Duration // along the circle
	mapFromOdom localization.Pose
	surge       float64      // share by which the speed swings
	tilt        tf.Transform // groundFromBase
	playing     bool         // /clock is published
	silent      map[string]bool
	// restamp changes a topic's stamps, and intercept may keep a message from the node.
	restamp   map[string]func(node.Time) node.Time
	intercept func(topic string, data []byte) (kept bool)

	landmarks []localization.Landmark // where they really are
	plans
	heard
}

// plans encode the rig's messages.
type plans struct {
	odometry   msgs.Odometry
	imu        msgs.Imu
	scan       scan
	transform  msgs.TFMessage
	pose       msgs.PoseWithCovarianceStamped
	clock      msgs.Clock
	satellites msgs.NavSatFix
	byTopic    map[string]*msgs.Plan
	buffer     []byte
}

type scan struct {
	header    msgs.Header
	sightings []sighting
}

type sighting struct {
	id                int64
	distance, bearing float64
}

func (s *scan) bind(b *msgs.Binder) {
	s.header.Bind(b.At("header"))
	msgs.List(b, "sensed_data", &s.sightings, func(b *msgs.Binder, s *sighting) {
		b.Int("id", &s.id)
		b.Float("range", &s.distance)
		b.Float("yaw", &s.bearing)
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func surveyed() []localization.Landmark {
	var list []localization.Landmark
	for i, p := range [][2]float64{{4, 0.5}, {2.5, 3.8}, {-1, 4.4}, {-4.2, 1}, {-3, -3.1}, {0.6, -4.8}, {3.7, -2.4}} {
		list = append(list, localization.Landmark{ID: strconv.Itoa(i + 1), X: p[0], Y: p[1]})
	}
	return list
}

// newRig starts a node that has the map and the robot's start. The base's driver publishes odom to base.
func newRig(t testing.TB, changes ...func(*rig)) *rig {
	r := &rig{
		TB: t, setup: node.DefaultSetup(), noise: rand.New(rand.NewPCG(1, 2)), now: epoch, robot: epoch, tilt: tf.Identity, mapFromOdom: mapFromOdom,
		landmarks: surveyed(), silent: map[string]bool{}, restamp: map[string]func(node.Time) node.Time{}, inputs: map[string][]*node.Input{},
	}
	start := r.truth()
	r.setup.Estimator.Map, r.setup.Estimator.InitialPose = must(localization.NewMap(surveyed())), &start
	r.options = node.Options{Publisher: r, Log: func(n node.Notice) { r.log = append(r.log, n) }}
	r.wanted = [node.OutputCount]bool{
		node.OutputPose: true, node.OutputOdometry: true, node.OutputTF: true, node.OutputDiagnostics: true,
		node.OutputState: true, node.OutputLocalOdometry: true, node.OutputFix: true,
	}
	for _, change := range changes {
		change(r)
	}
	r.Node = must(node.New(r.setup, r.options))

	types := map[string]string{}
	r.byTopic = map[string]*msgs.Plan{}
	for _, topic := range []struct {
		name, typeName string
		bind           func(*msgs.Binder)
	}{
		{"odom", typeOdom, r.odometry.Bind}, {"imu", "sensor_msgs/Imu", r.imu.Bind}, {"landmarks", typeScan, r.scan.bind},
		{"/tf", typeTF, r.transform.Bind}, {"/tf_static", typeTF, r.transform.Bind}, {"/clock", "rosgraph_msgs/Clock", r.clock.Bind},
		{"initialpose", typePose, r.pose.Bind}, {"fix", typePose, r.pose.Bind}, {"visual", typeOdom, r.odometry.Bind},
		{"gnss", "sensor_msgs/NavSatFix", r.satellites.Bind},
	} {
		types[topic.name] = topic.typeName
		r.byTopic[topic.name] = must(msgs.Compile(r.builtin(topic.typeName), topic.bind))
	}
	for _, s := range r.Subscriptions() {
		if name, known := types[s.Topic]; known {
			r.inputs[s.Topic] = append(r.inputs[s.Topic], must(r.Connect(s, r.builtin(name))))
		}
	}
	r.CatchUp(r.now)
	return r
}

func withoutMap(r *rig) {
	r.setup.Estimator.Map, r.setup.Estimator.InitialPose, r.landmarks = nil, nil, nil
}
func withoutStart(r *rig) { r.setup.Estimator.InitialPose = nil }
func withSimTime(r *rig) {
	r.options.SimTime, r.playing, r.robot = true, true, node.Time(100*time.Second)
}
func withOdomTF(r *rig) { r.setup.Node.PublishOdomTF, r.silent["/tf"] = true, true }
func asOldBag(r *rig)   { r.robot = epoch.Add(-3 * year) }

func without(topics ...string) func(*rig) {
	return func(r *rig) {
		for _, topic := range topics {
			r.silent[topic] = true
		}
	}
}

func shiftedBy(d time.Duration) func(node.Time) node.Time {
	return func(stamp node.Time) node.Time { return stamp.Add(d) }
}

func (r *rig) builtin(name string) *msgs.Type { return msgs.MustBuiltin(name, r.options.Encoding) }

func truthAfter(driven time.Duration) localization.Pose {
	return localization.Pose{Yaw: speed / radius * driven.Seconds()}.Compose(localization.Pose{X: radius, Yaw: math.Pi / 2})
}

func (r *rig) truthAfter(driven time.Duration) localization.Pose {
	return truthAfter(driven + time.Duration(r.surge*math.Sin(driven.Seconds())*float64(time.Second)))
}

func (r *rig) speed() float64 { return speed * (1 + r.surge*math.Cos(r.driven.Seconds())) }

func (r *rig) truth() localization.Pose { return r.truthAfter(r.driven) }

func (r *rig) odomFromBase() tf.Transform {
	return tf.FromPose(r.mapFromOdom.Between(r.truth())).Compose(r.tilt)
}

func (r *rig) header(topic, frame string) msgs.Header {
	stamp := r.robot
	if change := r.restamp[topic]; change != nil {
		stamp = change(stamp)
	}
	return msgs.Header{Stamp: int64(stamp), Frame: frame}
}

// send encodes a topic's message as it stands.
func (r *rig) send(topic string) {
	r.buffer = r.byTopic[topic].Append(r.buffer[:0])
	if r.intercept == nil || !r.intercept(topic, r.buffer) {
		r.receive(topic, r.buffer)
	}
}

func (r *rig) receive(topic string, data []byte) {
	for _, input := range r.inputs[topic] {
		input.Receive(data, r.now)
	}
}

func asPose(t tf.Transform) msgs.Pose {
	return msgs.Pose{Position: msgs.Vector3(t.Translation), Orientation: msgs.Quaternion(t.Rotation)}
}

func (r *rig) sendTransform(topic, parent, child string, t tf.Transform) {
	r.transform.Transforms = append(r.transform.Transforms[:0], msgs.TransformStamped{
		Header: r.header(topic, parent), Child: child, Translation: msgs.Vector3(t.Translation), Rotation: msgs.Quaternion(t.Rotation),
	})
	r.send(topic)
}

func (r *rig) sendPose(topic, frame string, pose localization.Pose) {
	r.pose.Header, r.pose.Pose = r.header(topic, frame), asPose(tf.FromPose(pose))
	r.send(topic)
}

func (r *rig) sendOdometry() {
	r.odometry.Header, r.odometry.Pose = r.header("odom", "odom"), asPose(r.odomFromBase())
	if r.odometry.Child == "" {
		r.odometry.Child = "base_link"
	}
	r.odometry.Twist = msgs.Twist{Linear: msgs.Vector3{X: r.speed()}, Angular: msgs.Vector3{Z: r.speed() / radius}}
	r.send("odom")
}

func (r *rig) sendIMU(baseFromIMU tf.Rotation) {
	imuFromGround := r.tilt.Rotation.Compose(baseFromIMU).Inverse()
	r.imu.Header = r.header("imu", r.imu.Header.Frame)
	r.imu.AngularVelocity = msgs.Vector3(imuFromGround.Apply(tf.Vector{Z: r.speed()/radius + 0.002*r.noise.NormFloat64()}))
	r.imu.LinearAcceleration = msgs.Vector3(imuFromGround.Apply(tf.Vector{Z: 9.81}))
	r.send("imu")
}

func (r *rig) sendScan(baseFromSensor localization.Pose) {
	r.scan.header, r.scan.sightings = r.header("landmarks", r.scan.header.Frame), r.scan.sightings[:0]
	from := r.truth().Compose(baseFromSensor)
	for i, l := range r.landmarks {
		p := from.Between(localization.Pose{X: l.X, Y: l.Y})
		r.scan.sightings = append(r.scan.sightings, sighting{
			int64(i + 1), math.Hypot(p.X, p.Y) + 0.01*r.noise.NormFloat64(), math.Atan2(p.Y, p.X) + 0.005*r.noise.NormFloat64(),
		})
	}
	r.send("landmarks")
}

// step lets one beat pass, in which each topic that is due speaks.
func (r *rig) step() {
	r.now, r.robot, r.driven = r.now.Add(beat), r.robot.Add(beat), r.driven+beat
	r.CatchUp(r.now)
	if r.playing {
		r.clock.Now = int64(r.robot)
		r.send("/clock")
	}
	if !r.silent["imu"] {
		r.sendIMU(tf.NoRotation)
	}
	if r.driven%(2*beat) == 0 && !r.silent["odom"] {
		r.sendOdometry()
		if !r.silent["/tf"] {
			r.sendTransform("/tf", "odom", r.odometry.Child, r.odomFromBase())
		}
	}
	if r.driven%(20*beat) == 0 && !r.silent["landmarks"] && r.landmarks != nil {
		r.sendScan(localization.Pose{})
	}
}

// run lets time pass, and calls each function after every beat.
func (r *rig) run(d time.Duration, each ...func()) {
	for range d / beat {
		r.step()
		for _, f := range each {
			f()
		}
	}
}

// pause lets time pass in which nothing speaks.
func (r *rig) pause(d time.Duration) {
	r.now, r.robot, r.driven = r.now.Add(d), r.robot.Add(d), r.driven+d
	r.CatchUp(r.now)
}

func (r *rig) call(service string) (bool, string) {
	var success bool
	var message string
	_ = r.ask(service, func(*msgs.Binder) {}, func(b *msgs.Binder) { b.Bool("success", &success); b.String("message", &message) }) // a Trigger has no error
	return success, message
}

// ask calls a service through its serialized request and response.
func (r *rig) ask(name string, request, response func(*msgs.Binder)) error {
	services := r.Services()
	service := services[slices.IndexFunc(services, func(s node.Service) bool { return s.Name == name })]
	pass := func(half string, from, to func(*msgs.Binder)) {
		t := r.builtin(service.Type + half)
		if err := must(msgs.Compile(t, to)).Read(must(msgs.Compile(t, from)).Append(nil)); err != nil {
			r.Fatal(err)
		}
	}
	pass("_Request", request, service.Request)
	err := service.Call()
	pass("_Response", service.Response, response)
	return err
}

func (r *rig) refused(sensor int, reason string) int {
	for _, refusal := range r.Stats()[sensor].Refused {
		if strings.Contains(refusal.Reason, reason) {
			return refusal.Count
		}
	}
	return 0
}
