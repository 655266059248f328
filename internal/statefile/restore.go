package statefile

import (
	"math"
	"slices"
	"strings"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/node/memory"
	"landmark_ekf/internal/params"
	"landmark_ekf/localization"
)

// restartShare is the share of a calibration's first sigma that each restart gives back, since load and wear change a robot.
const restartShare = 0.1

// restore takes from the file what fits this set-up, and tells of the rest.
func (f *File) restore(c *contents) {
	var others []string
	for _, saved := range c.Sensors {
		index := slices.IndexFunc(f.set.Setup.Sensors, func(s node.Sensor) bool { return s.Name == saved.Name })
		if index >= 0 && saved.Setup == f.sensorSetup(index) {
			f.restoreSensor(index, saved.Learnt)
		} else if len(saved.Learnt) > 0 {
			others = append(others, saved.Name)
		}
	}
	if others != nil {
		f.tell(node.Warning, "what it has of the sensors %.200q is not used, since they are gone or set up otherwise", strings.Join(others, ", "))
	}
	if count := len(f.recalled.Calibration); count > 0 {
		f.tell(node.Info, "%d learnt values are restored", count)
	}
	config := f.set.Setup.EstimatorConfig()
	if c.Place == f.place(config.Map) && config.Global() {
		f.restorePlace(c)
	} else if c.Pose != nil {
		f.tell(node.Warning, "its pose is not used, since it is of another map, datum, frame or node")
	}
}

func (f *File) restorePlace(c *contents) {
	if p := c.Pose; p != nil {
		f.recalled.Pose = &memory.Pose{
			Stamp: p.Stamp, MapFromBase: asPose(p.InMap), Covariance: p.Covariance,
			Twist: localization.Twist{Forward: p.Twist[0], Sideways: p.Twist[1], Turn: p.Twist[2]},
		}
		if p.InOdometry != nil {
			f.recalled.Pose.HasOdometry, f.recalled.Pose.OdomFromBase = true, asPose(*p.InOdometry)
		}
	}
	if d := c.Datum; d != nil {
		f.recalled.Datum = &memory.Datum{Origin: adapter.GeoPoint{Latitude: d.Latitude, Longitude: d.Longitude, Altitude: d.Altitude}, Yaw: d.Yaw}
	}
}

// restoreSensor leaves out a value that is not to be learnt, that the user has changed, or that its parameter could not have.
func (f *File) restoreSensor(index int, values []savedValue) {
	sensor, estimator := &f.set.Setup.Sensors[index], &f.set.Setup.Estimator
	for _, saved := range values {
		name := params.SensorParameter(sensor.Name, saved.Name)
		given, declared := f.set.Get(name)
		prior, isCalibration := f.set.Get(name + params.SigmaSuffix)
		isLearnt := isCalibration && estimator.SelfCalibration && prior.Value.Double > 0 || !isCalibration && estimator.AdaptiveNoise
		if !declared || !isLearnt || given.Value.Double != saved.Given || !given.AllowsNumber(saved.Value) || isCalibration && !prior.AllowsNumber(saved.Sigma) {
			continue
		}
		learnt := localization.Learnt{Sensor: index, Name: saved.Name, Unit: given.Unit, Value: saved.Value, IsNoise: !isCalibration}
		if isCalibration {
			first := prior.Value.Double
			learnt.Sigma = max(saved.Sigma, min(math.Hypot(saved.Sigma, restartShare*first), first))
			if sensor.Kind.Role().IsMotion() && strings.HasSuffix(saved.Name, "_bias") { // an inertial bias is new at each power-up
				learnt.Sigma = max(saved.Sigma, first)
			}
		}
		f.recalled.Calibration = append(f.recalled.Calibration, learnt)
	}
}
