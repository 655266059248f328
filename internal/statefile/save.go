package statefile

import (
	"crypto/sha256"
	"fmt"
	"math"
	"strings"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/params"
	"landmark_ekf/localization"
)

// contentsOf returns what to write of a memory.
func (f *File) contentsOf(m *node.Memory) *contents {
	c := &contents{Format: formatVersion, Place: f.place(m.Map), Sensors: make([]savedSensor, len(f.set.Setup.Sensors))}
	for i := range c.Sensors {
		c.Sensors[i] = savedSensor{Name: f.set.Setup.Sensors[i].Name, Setup: f.sensorSetup(i), Learnt: []savedValue{}}
	}
	for _, learnt := range m.Calibration {
		sensor := &c.Sensors[learnt.Sensor]
		given, declared := f.set.Get(params.SensorParameter(sensor.Name, learnt.Name))
		if isFinite := math.Abs(learnt.Value+learnt.Sigma) <= math.MaxFloat64; declared && isFinite {
			sensor.Learnt = append(sensor.Learnt, savedValue{learnt.Name, learnt.Value, learnt.Sigma, given.Value.Double})
		}
	}
	if p := m.Pose; p != nil {
		c.Pose = &savedPose{Stamp: p.Stamp, InMap: fromPose(p.MapFromBase), Covariance: p.Covariance, Twist: [3]float64{p.Twist.Forward, p.Twist.Sideways, p.Twist.Turn}}
		if p.HasOdometry {
			c.Pose.InOdometry = new(fromPose(p.OdomFromBase))
		}
	}
	if d := m.Datum; d != nil {
		c.Datum = &savedDatum{d.Origin.Latitude, d.Origin.Longitude, d.Origin.Altitude, d.Yaw}
	}
	return c
}

// place digests what gives a pose its meaning: whose it is, its frames, the landmarks and any datum.
func (f *File) place(landmarks *localization.Map) string {
	if landmarks == f.digested && f.placeDigest != "" {
		return f.placeDigest
	}
	setup, hash := &f.set.Setup, sha256.New()
	fmt.Fprintf(hash, "%q %q %q\n", f.set.Names.Full(), setup.Node.MapFrame, setup.Node.BaseFrame)
	for _, sensor := range setup.Sensors {
		if a := &sensor.Adapter; len(a.Datum) > 0 || a.DatumYaw != 0 {
			fmt.Fprintln(hash, a.Datum, a.DatumYaw)
		}
	}
	if landmarks != nil {
		for _, l := range landmarks.Landmarks() {
			fmt.Fprintf(hash, "%q %v %v %v\n", l.ID, l.X, l.Y, l.Z)
		}
	}
	f.digested, f.placeDigest = landmarks, fmt.Sprintf("%.8x", hash.Sum(nil))
	return f.placeDigest
}

// sensorSetup digests which device a sensor is, and how its messages are read. Only what the user changed counts,
// so that a version with more parameters still knows the sensor.
func (f *File) sensorSetup(index int) string {
	sensor, hash := &f.set.Setup.Sensors[index], sha256.New()
	fmt.Fprintln(hash, sensor.Kind, f.set.Names.Resolve(sensor.Topic))
	prefix := params.SensorParameter(sensor.Name, "")
	for _, p := range f.set.List() {
		if strings.HasPrefix(p.Name, prefix) && p.IsChanged() && p.Value.Type != params.Double && !p.Live && !p.IsPath && p.Name != prefix+"topic" {
			fmt.Fprintln(hash, p.Name, p.Value.YAML())
		}
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}
