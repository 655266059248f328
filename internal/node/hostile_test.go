package node_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"runtime"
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

var nastyNumbers = []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, -1, 1e-300, 1e300, -math.MaxFloat64, 1e9, 1e4, 3}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// afflict returns one kind of abuse, to be called after every beat.
func (r *rig) afflict(random *rand.Rand) func() {
	topic := pick(random, "odom", "imu", "landmarks", "/tf", "/clock")
	frame := func() string { return pick(random, "map", "odom", "base_link", "camera", "a", "", "/odom") }
	number := func() float64 { return pick(random, nastyNumbers...) }
	leap := func() time.Duration {
		return pick(random, time.Second, 7*time.Second, 40*time.Second, time.Hour, 10*year) * pick[time.Duration](random, 1, -1)
	}
	damage := func(change func([]byte) []byte) {
		r.intercept = func(t string, data []byte) bool {
			if t == topic {
				r.receive(t, change(slices.Clone(data)))
			}
			return t == topic
		}
	}
	switch random.IntN(12) {
	case 0:
		damage(func(data []byte) []byte { // every float64 lies a multiple of eight bytes before the end
			binary.LittleEndian.PutUint64(data[len(data)-8*(1+random.IntN(len(data)/8)):], math.Float64bits(number()))
			return data
		})
	case 1:
		damage(func(data []byte) []byte { data[random.IntN(len(data))] = byte(random.Int()); return data })
	case 2:
		damage(func(data []byte) []byte { return data[:random.IntN(len(data))] })
	case 3:
		frozen := pick(random, 0, r.robot, 1, -1)
		r.restamp[topic] = func(node.Time) node.Time { return frozen }
	case 4:
		turn := r.robot
		r.restamp[topic] = func(stamp node.Time) node.Time { return 2*turn - stamp }
	case 5:
		r.restamp[topic] = shiftedBy(leap())
	case 6:
		r.restamp[topic] = func(stamp node.Time) node.Time { return stamp.Add(leap()) }
	case 7:
		if by := leap(); r.robot.Add(by) > 0 && r.robot.Add(by) < epoch.Add(10*year) {
			if r.robot = r.robot.Add(by); random.IntN(2) == 0 {
				r.now = r.now.Add(by)
			}
		}
	case 8:
		return func() {
			r.sendTransform("/tf", frame(), frame(), tf.Transform{Translation: tf.Vector{X: number()}, Rotation: tf.Rotation{Z: number(), W: number()}})
		}
	case 9:
		return func() { r.odometry.Child, r.imu.Header.Frame, r.scan.header.Frame = frame(), frame(), frame() }
	case 10:
		return func() {
			r.pose.Covariance[pick(random, 0, 1, 7, 35)] = number()
			r.sendPose("initialpose", frame(), localization.Pose{X: number(), Y: number(), Yaw: number()})
		}
	case 11:
		r.call(pick(random, "~/reset", "~/relocalize"))
		r.silent[topic] = true
	}
	return func() {}
}

func (r *rig) heal() {
	clear(r.restamp)
	clear(r.silent)
	r.intercept, r.silent["/tf"] = nil, r.setup.Node.PublishOdomTF
	r.odometry.Child, r.imu.Header.Frame, r.scan.header.Frame = "", "", ""
}

// The rig fails on any published number that is not finite, and on any covariance that is not positive definite.
func survive(t *testing.T, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	nothing := func(*rig) {}
	r := newRig(t, pick(random, nothing, withSimTime, asOldBag), pick(random, nothing, withOdomTF), pick(random, nothing, withoutStart), pick(random, nothing, watched),
		func(r *rig) {
			r.options.Restart = func() { r.expectRisingStamps(); r.poses = nil; clear(r.transforms) }
		})
	r.surge = 0.8 // at a steady speed, nothing could correct a time offset that false stamps have taught
	for range 8 {
		r.run(time.Duration(random.IntN(150))*beat, r.afflict(random), r.afflict(random))
		r.heal()
	}
	r.run(3 * time.Second)
	r.deaf = true
	r.run(20 * time.Second)
	r.deaf = false
	r.run(time.Second)
	r.expectWithin(0.25)
	r.expectRisingStamps()
	if header, _ := r.lastTransform("odom"); r.robot.Add(tolerance).Sub(node.Time(header.Stamp)).Abs() > 2*beat {
		t.Errorf("map to odom is stamped %v from the present", node.Time(header.Stamp).Sub(r.robot))
	}
	if len(r.log) > 80 {
		t.Errorf("the log has %d lines: %v", len(r.log), r.log)
	}
}

// FuzzHostileStreams runs its seeds as a test. With -fuzz it tries others.
func FuzzHostileStreams(f *testing.F) {
	for seed := range uint64(40) {
		f.Add(seed)
	}
	f.Fuzz(survive)
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAFloodOfNewFramesAndIdsTakesBoundedMemory(t *testing.T) {
	r := newRig(t, watched)
	r.deaf = true
	count := 0
	flood := func() {
		for range 5 {
			count++
			name := strings.Repeat("f", 100) + strconv.Itoa(count)
			r.sendTransform("/tf", "base_link", name, tf.Identity)
			r.sendTransform("/tf_static", name, "s"+name, tf.Identity)
			r.scan.header = msgs.Header{Stamp: int64(r.robot), Frame: "unknown" + name}
			r.scan.sightings = append(r.scan.sightings[:0], sighting{int64(100 + count), 2, 1})
			r.send("landmarks")
		}
		r.scan.header.Frame = ""
	}
	r.run(20*time.Second, flood)
	before := liveHeap()
	r.run(40*time.Second, flood)
	// Tables that empty themselves when full account for a few megabytes either way.
	if grown := liveHeap() - before; grown > 4<<20 || len(r.log) > 5 {
		t.Errorf("the heap grew by %d kB, and the log has %v", grown>>10, r.log)
	}
	r.deaf = false
	r.run(time.Second)
	r.expectOnTrack()
}

func TestAFloodWhileTheClockStandsTakesBoundedMemory(t *testing.T) {
	r := newRig(t, withSimTime)
	r.run(time.Second)
	r.deaf, r.scan.header.Frame = true, "nowhere"
	before := liveHeap()
	for range 50_000 {
		r.robot += 1000
		r.sendIMU(tf.NoRotation)
		r.sendScan(localization.Pose{})
	}
	if grown := liveHeap() - before; grown > 48<<20 {
		t.Errorf("the heap grew by %d MB", grown>>20)
	}
	r.deaf = false
	r.run(10 * time.Second)
	r.expectOnTrack()
}
