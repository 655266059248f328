package filter

import (
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

// Update reports one verdict: one for each sighting, and one for each other reading.
type Update struct {
	Sensor  int
	Stamp   geometry.Time
	Verdict reading.Verdict
	// Rows counts the entries of Innovation and Sigma, and is 0 where nothing was predicted. They are
	// range then bearing (whichever the sighting has) for a sighting, and x, y, yaw for a fix.
	Rows              int
	Innovation, Sigma [3]float64 // measured minus predicted, and its standard deviation
	NIS               float64    // normalized innovation squared: chi-square with Rows degrees of freedom

	// The rest is set for sightings only.
	IsSighting bool
	Sighting   sensor.Sighting
	Landmark   int           // index into Map.Landmarks, or -1
	YawUsed    bool          // the yaw of the tag was fused too
	Located    bool          // From is valid
	From       geometry.Pose // mapFromSensor at the sighting's stamp
}

// Report hears each verdict on a reading. It may be nil.
type Report func(*Update)

func (f *Filter) report(to Report, verdict reading.Verdict) {
	if to != nil {
		f.work.update.Verdict = verdict
		to(&f.work.update)
	}
}

// beginReport starts the report on a sighting, with the pose as it is before that is fused.
func (f *Filter) beginReport(e *Correction, o *sensor.Observation, located bool) {
	u := &f.work.update
	*u = Update{Sensor: e.Sensor, Stamp: e.Stamp, IsSighting: true, Sighting: o.Sighting, Landmark: o.Landmark, Located: located}
	if located {
		u.From = f.Motion.Base(&f.Belief).Compose(o.Mount.Pose)
	}
}
