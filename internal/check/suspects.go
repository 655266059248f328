package check

import (
	"fmt"
	"math"

	"landmark_ekf/localization"
)

// This file reports the landmarks that the estimator suspects.

// suspicion counts the estimator's verdicts on a landmark: those against it, and those for it that came after many against.
type suspicion struct{ suspected, usedSince int }

const manySightings = 10

func (w *Watcher) noteSuspicion(u *localization.Update) {
	switch s := w.suspicions[u.Landmark]; {
	case u.Verdict == localization.Suspected:
		w.suspicions[u.Landmark] = suspicion{s.suspected + 1, s.usedSince}
	case u.Verdict == localization.Used && s.suspected >= manySightings:
		w.suspicions[u.Landmark] = suspicion{s.suspected, s.usedSince + 1}
	}
}

func (x *examination) examineSuspects() {
	// In metres. A small disagreement may be the sensor's, and no noise takes one place for another that is far off.
	const slightly, plainly, far = 0.1, 0.3, 1.5
	suspects := x.Suspects(x.playback)
	for _, s := range suspects[:min(len(suspects), maxListed)] {
		l := x.set.Setup.Estimator.Map.Landmarks()[s.Landmark]
		off := math.Hypot(s.X-l.X, s.Y-l.Y)
		f := Finding{Severity: Error, Fault: MovedLandmark, Title: fmt.Sprintf("Landmark %s disagrees with the map", l.ID),
			Evidence: fmt.Sprintf("The map has it at %.2f, %.2f, but %d sightings put it at %.2f, %.2f, which is %.2f m away.", l.X, l.Y, s.Sightings, s.X, s.Y, off)}
		switch inPlace := x.suspicions[s.Landmark].usedSince; {
		case off < slightly:
			continue
		case off > far && inPlace >= manySightings: // to move it in the map would only swap the two
			f.Title = fmt.Sprintf("Landmark %s is seen in two places", l.ID)
			f.Evidence += fmt.Sprintf(" %d later sightings agree with the map.", inPlace)
			f.Remedy = "Its id may be printed twice. Take down the one that is not in the map, or give it an id of its own."
		default:
			f.Remedy = "The node stops trusting its place once it notices. Measure it again, or take the place where it is seen."
			if f.Changes = x.place(localization.Landmark{ID: l.ID, X: s.X, Y: s.Y}); off <= plainly {
				f.Severity = Warning
			}
		}
		x.add(f)
	}
}
