package survey

import (
	"slices"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/landmark"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/noise"
	"landmark_ekf/localization/sensor"
)

// none is the index of nothing.
const none = -1

// scene is all that was recorded, and all that is estimated from it.
type scene struct {
	config    *filter.Config
	drives    []*drive
	poses     []pose // of each drive in turn, by time
	scans     []scan
	sightings []sighting
	fixes     []fix
	places    []place
	views     []view
	ties      []tie

	excluded   map[string]bool // ids that are not tracked
	ambiguous  []int           // poses at which a loop could close in several ways
	lookalikes [][2]place      // that have one pattern, and that the odometry keeps apart

	scaled    bool // something of known size is in the problem
	looped    bool // tracks have been joined
	settled   bool // each sighting has its last place
	longViews bool
}

// pose is the filter's pose states at one instant, and the motion that led there.
type pose struct {
	geometry.Pose
	drive int
	stamp geometry.Time
	step  step
}

// step is the motion between two poses, as a linear function of the calibration: moved + Σ slope·state.
type step struct {
	moved  motion.Axes
	states []int
	slopes []mat3.Vector
	noise  [3]noise.Sum
}

// instant is when a reading was taken: its timing leads there from a pose.
type instant struct {
	pose, sensor int
	timing       motion.Timing
}

type scan struct {
	instant
	*sensor.Sightings
	stamp     geometry.Time
	viewpoint sensor.Viewpoint
	reckoning motion.Reckoning
	first     int // of its sightings
}

type sighting struct {
	*sensor.Sighting
	scan        int32
	place, view int32 // none while it is not in the problem
	outlier     bool
}

type fix struct {
	instant
	sensor.Fix
	repeats   float64 // how many fixes share one bias
	biasShare float64 // of the variance that the live filter gave the bias
}

// place is a landmark, or a track: as much of one as a single pass has seen. Ties join the tracks into landmarks.
type place struct {
	at complex128 // x + iy
	id string     // empty for one without
	// anchor is a pose from which it was seen. It is none for a given landmark that no track has been joined to.
	anchor int
	given  *landmark.Landmark
	// A landmark that is only ranged to has two more unknowns: the filter's height_error in m², and its steady bias in m.
	heightError, rangeBias float64

	sightings int // in the problem
	ranged    bool
}

// view is the sightings of one landmark that share a bias in range and bearing. It stands for the filter's Gauss-Markov
// state, which has the same power at low frequencies if a view is two correlation lengths long.
type view struct {
	first     int32 // sighting
	sightings int32
	bias      [2]float64 // on each row
	noise     [2]noise.Sum
}

// A sensor's errors may last longer than the filter assumes. That hardly moves the map, but sigmas must allow for it.
const viewLength, longViewLength = 2, 8

// tie is the claim that two places are one.
type tie struct{ a, b int }

func position(p geometry.Pose) complex128 { return complex(p.X, p.Y) }

func point(z complex128) geometry.Pose { return geometry.Pose{X: real(z), Y: imag(z)} }

func squared(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

func (s *scene) driveOf(at *instant) *drive { return s.drives[s.poses[at.pose].drive] }

// observe returns a sighting as the sensor models take it.
func (s *scene) observe(g *sighting) sensor.Observation {
	scan := &s.scans[g.scan]
	return sensor.Observation{Sensor: scan.sensor, Landmark: int(g.place), Sighting: *g.Sighting, Mount: scan.Mount, Range: scan.Range}
}

// measure makes a sighting the measurement of a landmark at a point.
func (s *scene) measure(g *sighting, at complex128, m *sensor.Measurement) {
	scan, o := &s.scans[g.scan], s.observe(g)
	d, target := s.driveOf(&scan.instant), sensor.Target{X: real(at), Y: imag(at), Z: s.height(g)}
	d.setPose(s.poses[scan.pose].Pose)
	d.landmarkSensors[scan.sensor].Measure(&d.belief, &o, target, &scan.timing, &sensor.Claim{}, m)
}

// height is that of a sighting's landmark, as the sensor or else the given map has it.
func (s *scene) height(g *sighting) float64 {
	if g.Height != 0 {
		return s.scans[g.scan].Mount.Z + g.Height
	}
	if given := s.config.Map; given != nil && s.scans[g.scan].Range != sensor.RangePlanar {
		if index, found := given.Find(g.ID); found {
			return given.Landmarks()[index].Z
		}
	}
	return 0
}

// sighted returns where a sighting with range and bearing puts its landmark, as seen from its pose.
func (s *scene) sighted(g *sighting) geometry.Pose {
	scan, o := &s.scans[g.scan], s.observe(g)
	d := s.driveOf(&scan.instant)
	return scan.timing.Shift.Compose(d.landmarkSensors[scan.sensor].Point(&d.belief, &o, scan.timing.Slip))
}

// recount follows a change of the sightings' places. It counts them, and divides them into views.
func (s *scene) recount() {
	for i := range s.places {
		s.places[i].sightings, s.places[i].ranged = 0, false
	}
	sensors, old := len(s.config.Sensors), s.views
	open := slices.Repeat([]int32{none}, len(s.places)*sensors)
	s.views = make([]view, 0, len(old))
	var m sensor.Measurement
	for i := range s.sightings {
		g := &s.sightings[i]
		if g.place == none {
			g.view = none
			continue
		}
		p, current := &s.places[g.place], &open[int(g.place)*sensors+s.scans[g.scan].sensor]
		p.sightings, p.ranged = p.sightings+1, p.ranged || !g.HasBearing
		if *current == none || !s.sameView(&s.sightings[s.views[*current].first], g) {
			s.measure(g, p.at, &m)
			v := view{first: int32(i), noise: [2]noise.Sum(m.Bias[:2])}
			if g.view != none {
				v.bias = old[g.view].bias
			}
			*current, s.views = int32(len(s.views)), append(s.views, v)
		}
		g.view = *current
		s.views[g.view].sightings++
	}
}

func (s *scene) sameView(first, g *sighting) bool {
	then, now := &s.scans[first.scan], &s.scans[g.scan]
	length := float64(viewLength)
	if s.longViews {
		length = longViewLength
	}
	return first.HasRange == g.HasRange && first.HasBearing == g.HasBearing &&
		s.poses[then.pose].drive == s.poses[now.pose].drive && now.viewpoint.Since(then.viewpoint) < length
}

// variances returns those of the point that a sighting gives, along its line of sight and across it, in m².
func (s *scene) variances(g *sighting, at complex128, m *sensor.Measurement) (along, across float64) {
	s.measure(g, at, m)
	l := s.driveOf(&s.scans[g.scan].instant).levels
	return l.variance(&m.White[0]) + l.variance(&m.Bias[0]), (l.variance(&m.White[1]) + l.variance(&m.Bias[1])) * g.Range * g.Range
}
