package check

import (
	"fmt"
	"slices"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/localization"
)

// viewMemory is for how long a sighting still helps to fix the pose.
const viewMemory = 20 // s

// viewRecord measures how much of the driving has two landmarks to go by, which is the least that fixes a pose.
type viewRecord struct {
	last          int     // landmark
	lastAt, twoAt float64 // when it was seen, and when another one was
	seenOne       bool
	seenTwo       bool

	driving, starved float64 // s
	stretch          float64 // s starved without a break, so far
	longest, endedAt float64
}

// see takes a sighting. A tag whose yaw is known both to the map and to the sensor counts as two.
func (v *viewRecord) see(t float64, landmark int, wholePose bool) {
	if wholePose {
		v.twoAt, v.seenTwo = t, true
	} else if v.seenOne && landmark != v.last {
		v.twoAt, v.seenTwo = v.lastAt, true
	}
	v.last, v.lastAt, v.seenOne = landmark, t, true
}

// scan counts sightings without ids, which are not matched while there is no pose.
func (v *viewRecord) scan(t float64, scan *localization.Sightings) {
	if len(scan.List) >= 2 && scan.List[0].ID == "" {
		v.twoAt, v.seenTwo = t, true
	}
}

func (v *viewRecord) drive(t, step float64) {
	if v.driving += step; v.seenTwo && t-v.twoAt < viewMemory {
		v.stretch = 0
		return
	}
	if v.starved, v.stretch = v.starved+step, v.stretch+step; v.stretch > v.longest {
		v.longest, v.endedAt = v.stretch, t
	}
}

func (x *examination) examineView() {
	sightings, listens := 0, false
	for i, sensor := range x.set.Setup.Sensors {
		// Sightings that are refused were in view all the same.
		role := sensor.Kind.Role()
		if role == adapter.RolePosition && x.stats[i].Used > 0 || role == adapter.RoleSightings && slices.Contains(x.faults[i], MostlyRefused) {
			return
		}
		sightings, listens = sightings+x.record(i).sightings.count, listens || role == adapter.RoleSightings
	}
	v, known := &x.view, x.set.Setup.Estimator.Map
	hasYaws := known != nil && slices.ContainsFunc(known.Landmarks(), func(l localization.Landmark) bool { return l.HasYaw })
	if hasYaws {
		v = &x.viewWithYaws
	}
	if known == nil || !listens || sightings > 0 && (v.driving < viewMemory || v.starved < v.driving/2) {
		return
	}
	f := Finding{Severity: Warning, Fault: FewLandmarks, Title: "Too few landmarks are in view",
		Evidence: fmt.Sprintf("For %.0f s of %.0f s of driving, fewer than two of the map's landmarks had been seen in the last %d s. The longest such stretch is %.0f s, and ends %.0f s into the run.",
			v.starved, v.driving, viewMemory, v.longest, v.endedAt),
		Remedy: fmt.Sprintf("Put up landmarks along the route and add them to %s, or widen the sensor's view.", x.mapPath())}
	if sightings == 0 {
		f.Evidence = "No message has a sighting in it."
	}
	for i, stats := range x.stats {
		switch seen := stats.Seen; {
		case seen.Oriented > 0 && !hasYaws:
			f.Remedy += " Or give the map a column yaw, with which one tag is enough."
		case seen.Scans > 0:
			f.Evidence += fmt.Sprintf(" Sensor %s %s.", x.name(i), seen)
			if seen.WithIntensities == 0 {
				f.Remedy += " Its scans have no intensities, so only free-standing poles can be found: have its driver send them, for reflectors."
			}
		}
	}
	if v.starved >= 0.8*v.driving {
		f.Severity = Error
	}
	x.add(f)
}
