package node

import (
	"cmp"
	"math"
	"slices"
	"time"

	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// maxDrawnLandmarks is what RViz draws with labels at its full frame rate. Of a larger map, the nearest are drawn.
const maxDrawnLandmarks = 300

// view is the state of the outputs for RViz. They are paced by the driver's clock, since a person watches them.
type view struct {
	frames, paths, refreshes limiter
	watched, pathWatched     bool
	unit                     float64 // m: the size of a landmark's marker, which suits the map

	path    path
	rays    []ray
	nearest []nearLandmark
	markers []marker
}

type nearLandmark struct {
	index    int
	distance float64 // squared
}

func newView(landmarks []localization.Landmark) view {
	v := view{
		frames:    limiter{period: 50 * time.Millisecond, slack: 20 * time.Millisecond},
		paths:     limiter{period: 250 * time.Millisecond, slack: 20 * time.Millisecond},
		refreshes: limiter{period: 2 * time.Second, slack: 100 * time.Millisecond},
		unit:      0.2,
	}
	if len(landmarks) > 1 {
		low, high := landmarks[0], landmarks[0]
		for _, l := range landmarks {
			low.X, low.Y, high.X, high.Y = min(low.X, l.X), min(low.Y, l.Y), max(high.X, l.X), max(high.Y, l.Y)
		}
		extent := math.Hypot(high.X-low.X, high.Y-low.Y)
		spacing := extent / math.Sqrt(float64(len(landmarks)))
		v.unit = min(max(min(extent/70, spacing/8), 0.08), 2)
	}
	return v
}

// updateView draws a frame if one is due and someone listens. The path is noted anyway, so that it is there when RViz starts.
func (n *Node) updateView() {
	v, now := &n.view, int64(n.clock.real)
	if n.options.Publisher == nil || !v.frames.allow(now) {
		return
	}
	header := msgs.Header{Stamp: int64(n.poses.last), Frame: n.poseFrame()}
	if n.poses.standing {
		v.path.extend(header, n.poses.pose, v.unit/3)
	}
	wasWatched, pathWasWatched := v.watched, v.pathWatched
	v.watched, v.pathWatched = n.wants(OutputMarkers), n.wants(OutputPath)
	if !v.watched && !v.pathWatched {
		return
	}
	// What does not change is sent again now and then, for a second listener.
	refresh := v.refreshes.allow(now)
	if v.watched {
		v.markers = v.markers[:0]
		if refresh || !wasWatched {
			n.drawLandmarks(header)
		}
		n.drawRobot(header)
		n.drawRays(header)
		n.send(OutputMarkers)
	}
	if v.pathWatched && (refresh || !pathWasWatched || v.path.changed && v.paths.allow(now)) {
		v.path.header, v.path.changed = header, false
		n.send(OutputPath)
	}
}

// findNearest lists the landmarks to draw, in the map's order, in one pass.
func (n *Node) findNearest() []nearLandmark {
	near, limit := n.view.nearest[:0], math.Inf(1)
	prune := func() {
		if len(near) > maxDrawnLandmarks {
			slices.SortFunc(near, func(a, b nearLandmark) int { return cmp.Compare(a.distance, b.distance) })
			near, limit = near[:maxDrawnLandmarks], near[maxDrawnLandmarks].distance
		}
	}
	for i := range n.landmarks {
		dx, dy := n.landmarks[i].X-n.poses.pose.X, n.landmarks[i].Y-n.poses.pose.Y
		if distance := dx*dx + dy*dy; distance <= limit {
			if near = append(near, nearLandmark{i, distance}); len(near) == 4*maxDrawnLandmarks {
				prune()
			}
		}
	}
	prune()
	slices.SortFunc(near, func(a, b nearLandmark) int { return a.index - b.index })
	n.view.nearest = near
	return near
}
