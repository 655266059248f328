package adapter_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

type sample struct {
	kind    adapter.Kind
	name    string
	message values
}

var samples = []sample{
	{adapter.Odometry, "nav_msgs/Odometry", driving},
	{adapter.IMU, "sensor_msgs/Imu", inertial(tf.FromYaw(1), tf.Identity)},
	{adapter.Landmarks, rangeBearing, sighted.with(values{"sensed_data[1].id": 8, "sensed_data[1].range": 3, "sensed_data[2].id": 9, "sensed_data[2].range": 4})},
	{adapter.Landmarks, "vision_msgs/Detection3DArray", detectors["vision_msgs/Detection3DArray"]("lens", tf.Vector{X: 1, Z: 2})},
	{adapter.Landmarks, "tf2_msgs/TFMessage", transform(0, "lens", "tag36h11:7", tf.Vector{Z: 2}).with(transform(1, "odom", "base", tf.Vector{}))},
	{adapter.Pose, "nav_msgs/Odometry", located.with(values{"child_frame_id": "laser"})},
	{adapter.GNSS, "sensor_msgs/NavSatFix", fixAt(45, 7)},
	{adapter.Pose, "geometry_msgs/PointStamped", header("map").with(values{"point": tf.Vector{X: 1}})},
	{adapter.Odometry, "tf2_msgs/TFMessage", transform(0, "odom", "base", tf.Vector{X: 1}).with(values{"transforms[0].transform.rotation": tf.FromYaw(1)})},
	{adapter.Landmarks, "ros2_aruco_interfaces/ArucoMarkers", tagPoses["ros2_aruco_interfaces/ArucoMarkers"](place(0, 1, 2, 3, 0.2, 0))},
	{"heading", quaternionStamped, facing("laser", tf.FromYaw(1))},
}

func (s sample) mounted(t testing.TB) (*rig, []byte) {
	r := newRig(t, newEnvironment(), s.kind, s.name, func(c *adapter.Config) { c.DatumYaw = 1 })
	r.fix("imu", place(0.1, 0, 0.1, 0, 0, 0))
	r.fix("laser", place(0.2, 0.1, 0.3, 0, 0, 0.1))
	r.fix("lens", place(0.2, 0, 0.4, 0, -0.2, 0).Compose(bodyFromOptical))
	r.AssumeOnBase()
	return r, encode(t, r.layout, s.message)
}

// checkSound fails on a number that is not finite, a negative variance, or a covariance that no distribution has.
func checkSound(t *testing.T, name string, v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		checkSound(t, name, v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			checkSound(t, name+"."+v.Type().Field(i).Name, v.Field(i))
		}
	case reflect.Slice:
		for i := range v.Len() {
			checkSound(t, name, v.Index(i))
		}
	case reflect.Array:
		covariance := mat.NewSymDense(v.Len(), nil)
		for i := range v.Len() {
			for j := range v.Len() {
				covariance.SetSym(i, j, v.Index(i).Index(j).Float())
			}
		}
		slack := 1e-9*covariance.Trace() + 1e-30
		for i := range v.Len() {
			covariance.SetSym(i, i, covariance.At(i, i)+slack)
		}
		if !(slack < math.MaxFloat64) || !new(mat.Cholesky).Factorize(covariance) {
			t.Fatalf("%s is %v", name, v)
		}
	case reflect.Float64:
		if x := v.Float(); math.IsNaN(x) || math.IsInf(x, 0) || x < 0 && (strings.Contains(name, "Variance") || strings.HasSuffix(name, ".Range")) {
			t.Fatalf("%s is %v", name, x)
		}
	}
}

// checkRead holds the package's invariants against any bytes.
func checkRead(t *testing.T, r *rig, data []byte) {
	readings := 0
	err := r.Read(data, func(_ localization.Time, reading localization.Reading) {
		readings++
		checkSound(t, r.layout.Name, reflect.ValueOf(reading))
	})
	if _, isRefusal := errors.AsType[adapter.Refusal](err); err != nil && (!isRefusal || readings > 0) {
		t.Fatalf("%v after %d readings", err, readings)
	}
}

func TestWildNumbersNeverReachTheEstimator(t *testing.T) {
	wild := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, 1e11, -1e11, 5e-324, 1e-200, 0, -1, 1, 0.5, 0.03, -0.02, 900, 9000}
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range samples {
		r, clean := s.mounted(t)
		for range 5000 {
			data := slices.Clone(clean)
			for range 1 + random.IntN(12) { // every float64 lies at a multiple of 8 after the header
				binary.LittleEndian.PutUint64(data[4+8*random.IntN((len(data)-4)/8):], math.Float64bits(wild[random.IntN(len(wild))]))
			}
			checkRead(t, r, data)
		}
		var err error
		for range 10_000 {
			err = r.Read(clean, func(localization.Time, localization.Reading) {})
		}
		if err != nil {
			t.Errorf("%s does not recover: %v", s.name, err)
		}
	}
}

// The tilt joins what the odometry and the IMU say, and reaches every other sensor.
func TestWildMotionNeverSpoilsTheTilt(t *testing.T) {
	wild := []float64{1e11, -1e11, 1e-200, 0, -1, 1, 0.5, 30, -90, 9000}
	for _, orientation := range []tf.Rotation{{}, tf.FromRPY(0.1, 0, 0)} {
		random, env := rand.New(rand.NewPCG(3, 4)), newEnvironment()
		odometry, imu, gnss := newRig(t, env, adapter.Odometry, "nav_msgs/Odometry"), newRig(t, env, adapter.IMU, "sensor_msgs/Imu"), newRig(t, env, adapter.GNSS, "sensor_msgs/NavSatFix")
		imu.fix("imu", place(0.3, 0, 0, 0, 0, 0))
		gnss.fix("mast", place(0, 0, 2, 0, 0, 0))
		var last *localization.PositionFix
		for i := range 1500 {
			now := values{"header.stamp": 10*second + i*second/10}
			number := func(sane float64) float64 {
				if i < 300 && random.IntN(8) == 0 {
					return wild[random.IntN(len(wild))]
				}
				return sane
			}
			checkRead(t, odometry, encode(t, odometry.layout, driving.with(now).with(values{"pose.pose": place(number(float64(i)/10), number(0), 0, 0, 0, number(0))})))
			checkRead(t, imu, encode(t, imu.layout, header("imu").with(now).with(values{
				"orientation": orientation, "angular_velocity": tf.Vector{X: number(0), Y: number(0), Z: number(0)},
				"linear_acceleration": tf.Vector{X: number(0), Y: number(gravity * math.Sin(0.1)), Z: gravity * math.Cos(0.1)},
			})))
			last = gnss.locate(fixAt(45, 7).with(now).with(values{"header.frame_id": "mast", "position_covariance[0]": 1, "position_covariance[4]": 1}))
			checkSound(t, "fix", reflect.ValueOf(last))
		}
		if math.Hypot(last.Antenna.X, last.Antenna.Y+2*math.Sin(0.1)) > 0.04 {
			t.Errorf("with the orientation %v, the antenna ends at %+v", orientation, last.Antenna)
		}
	}
}

func FuzzRead(f *testing.F) {
	for i, s := range samples {
		_, data := s.mounted(f)
		f.Add(uint8(i), data)
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		r, _ := samples[int(which)%len(samples)].mounted(t)
		checkRead(t, r, data)
	})
}

func FuzzFields(f *testing.F) {
	f.Add("detections", "results", "hypothesis.class_id|id", "", "pose.pose.position", "pose.covariance", "header.stamp")
	f.Add("", "", "detections[0].id", "detections[0].results[0].pose.covariance", "", "", "")
	layout := layoutOf(f, "mine/Message: Header header\nvision_msgs/Detection3D[] detections")
	data := encode(f, layout, samples[3].message)
	f.Fuzz(func(t *testing.T, list, hypotheses, id, distance, position, covariance, stamp string) {
		config := adapter.DefaultConfig()
		config.Fields = adapter.Fields{List: list, Hypotheses: hypotheses, ID: id, Range: distance, Position: position, Covariance: covariance, Stamp: stamp}
		if a, err := adapter.New(adapter.Landmarks, config, layout, newEnvironment(), nil); err == nil {
			a.AssumeOnBase()
			checkRead(t, &rig{Adapter: a, layout: layout}, data)
		}
	})
}

func TestReadingAllocatesNothing(t *testing.T) {
	for _, s := range samples {
		r, data := s.mounted(t)
		readings := 0
		emit := func(localization.Time, localization.Reading) { readings++ }
		allocations := testing.AllocsPerRun(100, func() {
			_ = r.Read(data, emit)
			_ = r.Read(data[:20], emit)
		})
		if allocations != 0 || readings != 101 {
			t.Errorf("%s: %v allocations, %d readings", s.name, allocations, readings)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	many := header("laser")
	for i := range 1000 {
		many[fmt.Sprintf("sensed_data[%d].id", i)], many[fmt.Sprintf("sensed_data[%d].range", i)] = i, 3
	}
	for _, s := range append(samples, sample{adapter.Landmarks, rangeBearing, many}) {
		r, data := s.mounted(b)
		b.Run(fmt.Sprintf("%s/%s/%dB", s.kind, path.Base(s.name), len(data)), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := r.Read(data, func(localization.Time, localization.Reading) {}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
