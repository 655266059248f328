package main

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"landmark_ekf/internal/bag"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

func init() { scriptCommands["heading-bag"] = writeHeadingBag }

// writeHeadingBag records a robot that stands at yaw 2 for 10 s and then weaves for a minute, with /odom, /heading,
// and positions without a yaw on /pose: heading-bag FILE.
func writeHeadingBag(ts *testscript.TestScript, _ bool, args []string) {
	writer, err := bag.Create(ts.MkAbs(args[0]))
	ts.Check(err)
	var (
		header   msgs.Header
		odometry msgs.Pose
		twist    msgs.Twist
		position msgs.Vector3
		heading  msgs.Quaternion
	)
	topic := func(name, typeName string, bind func(*msgs.Binder)) (write func()) {
		plan, err := msgs.Compile(msgs.MustBuiltin(typeName, msgs.CDR), func(b *msgs.Binder) {
			header.Bind(b.At("header"))
			bind(b)
		})
		ts.Check(err)
		id := writer.AddTopic(bag.Topic{Name: name, Type: typeName})
		return func() { ts.Check(writer.Write(id, localization.Time(header.Stamp), plan.Append(nil))) }
	}
	writeOdometry := topic("/odom", "nav_msgs/msg/Odometry", func(b *msgs.Binder) {
		odometry.Bind(b.At("pose.pose"))
		twist.Bind(b.At("twist.twist"))
	})
	writePosition := topic("/pose", "geometry_msgs/msg/PoseStamped", func(b *msgs.Binder) { position.Bind(b.At("pose.position")) })
	writeHeading := topic("/heading", "geometry_msgs/msg/QuaternionStamped", func(b *msgs.Binder) { heading.Bind(b.At("quaternion")) })

	const period = 50 * time.Millisecond
	noise, odomFromBase := rand.New(rand.NewPCG(1, 2)), localization.Pose{}
	for t := time.Duration(0); t < 70*time.Second; t += period {
		if t > 10*time.Second {
			twist.Linear.X, twist.Angular.Z = 0.5, 0.4*math.Sin(t.Seconds()/3)
			odomFromBase = odomFromBase.Compose(localization.Pose{X: twist.Linear.X * period.Seconds(), Yaw: twist.Angular.Z * period.Seconds()})
		}
		header.Stamp = int64(1000*time.Second + t)
		odometry = msgs.Pose{Position: msgs.Vector3{X: odomFromBase.X, Y: odomFromBase.Y}, Orientation: msgs.Quaternion(tf.FromYaw(odomFromBase.Yaw))}
		if writeOdometry(); t%(4*period) != 0 {
			continue
		}
		truth := localization.Pose{X: 5, Y: 3, Yaw: 2}.Compose(odomFromBase)
		position = msgs.Vector3{X: truth.X + 0.02*noise.NormFloat64(), Y: truth.Y + 0.02*noise.NormFloat64()}
		heading = msgs.Quaternion(tf.FromYaw(truth.Yaw + 0.003*noise.NormFloat64()))
		writePosition()
		writeHeading()
	}
	ts.Check(writer.Commit())
}
