// Package view draws the map, the robot, its sightings and its path for RViz. A person watches these,
// so they are paced by the driver's clock and not by the stamps.
package view

import (
	"math"
	"time"

	"landmark_ekf/internal/node/ratelimit"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// Topic sends the message that was bound to it.
type Topic interface {
	Wanted() bool
	Send()
}

// Scene is the robot as it is to be drawn.
type Scene struct {
	Header     msgs.Header // of the last published pose
	State      localization.State
	Pose       localization.Pose // the last that was valid
	Valid      bool              // it still is
	Covariance *localization.Covariance
	Now        localization.Time // the estimator's clock, by which sightings expire
}

// View is the state of the marker and path topics.
type View struct {
	markerTopic, pathTopic Topic
	landmarks              []localization.Landmark
	suspects               func() []localization.Suspect
	drawn                  int     // landmarks, at the last refresh
	unit                   float64 // m: the size of a landmark's marker

	updates, pathUpdates, refreshes ratelimit.Limiter
	watched, pathWatched            bool // at the last update

	path    path
	rays    []ray
	found   []found
	nearest []nearLandmark
	markers []marker
}

// New returns the view of a map, which may be empty. It calls suspects for the landmarks to draw in red.
func New(landmarks []localization.Landmark, suspects func() []localization.Suspect, markers, path Topic) *View {
	return &View{
		markerTopic: markers, pathTopic: path, landmarks: landmarks, suspects: suspects, unit: unitFor(landmarks),
		updates:     ratelimit.New(50*time.Millisecond, 20*time.Millisecond),
		pathUpdates: ratelimit.New(250*time.Millisecond, 20*time.Millisecond),
		refreshes:   ratelimit.New(2*time.Second, 100*time.Millisecond),
	}
}

// SetLandmarks replaces the map. It is drawn at the next update.
func (v *View) SetLandmarks(landmarks []localization.Landmark) {
	v.landmarks, v.unit, v.watched = landmarks, unitFor(landmarks), false
}

// unitFor returns a marker size in metres that shows when the whole map is in view, and keeps neighbours apart.
func unitFor(landmarks []localization.Landmark) float64 {
	if len(landmarks) < 2 {
		return 0.2
	}
	low, high := landmarks[0], landmarks[0]
	for _, l := range landmarks {
		low.X, low.Y, high.X, high.Y = min(low.X, l.X), min(low.Y, l.Y), max(high.X, l.X), max(high.Y, l.Y)
	}
	extent := math.Hypot(high.X-low.X, high.Y-low.Y)
	spacing := extent / math.Sqrt(float64(len(landmarks)))
	return min(max(min(extent/70, spacing/8), 0.08), 2)
}

// Watched reports whether the markers had a subscriber at the last update.
func (v *View) Watched() bool { return v.watched }

// Due reports whether to call Update now. It is true 20 times a second at most.
func (v *View) Due(uptime time.Duration) bool { return v.updates.Allow(int64(uptime)) }

// Update draws a scene for the topics that have a subscriber. The path grows anyway, so that it is there when RViz starts.
func (v *View) Update(uptime time.Duration, scene *Scene) {
	if scene.Valid {
		v.path.extend(scene.Header, scene.Pose, v.unit/3)
	}
	wasWatched, pathWasWatched := v.watched, v.pathWatched
	v.watched, v.pathWatched = v.markerTopic.Wanted(), v.pathTopic.Wanted()
	if !v.watched && !v.pathWatched {
		return
	}
	// What does not change is sent again now and then, for a second subscriber.
	refresh := v.refreshes.Allow(int64(uptime))
	if v.watched {
		v.markers = v.markers[:0]
		if refresh || !wasWatched {
			v.drawLandmarks(scene.Header, scene.Pose)
		}
		v.drawRobot(scene)
		v.drawRays(scene.Header, scene.Now)
		v.drawFound(scene.Now)
		v.markerTopic.Send()
	}
	if v.pathWatched && (refresh || !pathWasWatched || v.path.changed && v.pathUpdates.Allow(int64(uptime))) {
		v.path.header, v.path.changed = scene.Header, false
		v.pathTopic.Send()
	}
}
