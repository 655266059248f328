package view

import (
	"math"
	"slices"

	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// found is what a laser last found. It is drawn in the base frame, so it shows before there is a pose, and without a map.
type found struct {
	sensor  int
	header  msgs.Header
	centres []msgs.Vector3
}

// SetFound keeps what a laser has found in a scan. Call it only while Watched is true.
func (v *View) SetFound(sensor int, header msgs.Header, sightings *localization.Sightings) {
	i := slices.IndexFunc(v.found, func(f found) bool { return f.sensor == sensor })
	if i < 0 {
		i, v.found = len(v.found), append(v.found, found{sensor: sensor})
	}
	f := &v.found[i]
	f.header, f.centres = header, f.centres[:0]
	for _, s := range sightings.List {
		sin, cos := math.Sincos(s.Bearing)
		at := sightings.Mount.Compose(localization.Pose{X: s.Range * cos, Y: s.Range * sin})
		f.centres = append(f.centres, msgs.Vector3{X: at.X, Y: at.Y, Z: sightings.Mount.Z})
	}
}

func (v *View) drawFound(now localization.Time) {
	for _, f := range v.found {
		m := v.add(f.header, "found in scan", f.sensor, shapeSpheres, amber.faded(0.7))
		m.scale, m.points = msgs.Vector3{X: 1.5 * v.unit, Y: 1.5 * v.unit, Z: 1.5 * v.unit}, append(m.points, f.centres...)
		if now.Sub(localization.Time(f.header.Stamp)).Abs() > rayLife {
			m.action = actionDelete
		}
	}
}
