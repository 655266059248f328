package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/check"
	"landmark_ekf/internal/replay"
	"landmark_ekf/localization"
)

// plots is what the scripts draw. Places are relative to Origin, which keeps UTM coordinates short.
type plots struct {
	Duration    float64           `json:"duration"`
	Opening     float64           `json:"opening"` // the instant shown first
	Origin      [2]float64        `json:"origin"`
	Global      bool              `json:"global"`
	HasTruth    bool              `json:"hasTruth"`
	States      []string          `json:"states"`
	Reasons     []string          `json:"reasons"` // of the refusals, in words
	Truth       map[string]series `json:"truth"`
	Silences    [][2]float64      `json:"silences"` // no pose was published
	Events      []eventMark       `json:"events"`
	Track       map[string]series `json:"track"`
	Used        map[string]series `json:"used"`
	Refused     map[string]series `json:"refused"`
	Fixes       map[string]series `json:"fixes"`
	Spells      []spell           `json:"spells"`
	Landmarks   []landmarkMark    `json:"landmarks"`
	Sensors     []sensorLane      `json:"sensors"`
	Innovations []innovationChart `json:"innovations"`
	Calibration []learningChart   `json:"calibration"`
}

type landmarkMark struct {
	ID    string  `json:"id"`
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	Seen  bool    `json:"seen,omitempty"`
	Seems series  `json:"seems,omitempty"` // x and y, for a suspect
}

type eventMark struct {
	Number int     `json:"number"`
	Since  float64 `json:"since"`
	At     float64 `json:"at"`
	Place  series  `json:"place"` // x and y
	Text   string  `json:"text"`
}

type sensorLane struct {
	Name  string            `json:"name"`
	First float64           `json:"first"`
	Last  float64           `json:"last"`
	Gaps  [][2]float64      `json:"gaps"`
	Blind [][2]float64      `json:"blind"` // no landmark was in view
	Delay map[string]series `json:"delay"`
}

type innovationChart struct {
	Title   string            `json:"title"`
	Caption string            `json:"caption"`
	Used    map[string]series `json:"used"`
	Refused map[string]series `json:"refused"`
}

type learningChart struct {
	Title   string  `json:"title"`
	Caption string  `json:"caption"`
	Given   float64 `json:"given"`
	T       series  `json:"t"`
	Value   series  `json:"value"`
	Sigma   series  `json:"sigma"`
}

// nowhere is a place that is not known.
var nowhere = localization.Pose{X: math.NaN(), Y: math.NaN(), Yaw: math.NaN()}

// series is a list of numbers in which one that is not finite is a hole.
type series []float64

func (s series) MarshalJSON() ([]byte, error) {
	text := []byte{'['}
	for i, value := range s {
		if i > 0 {
			text = append(text, ',')
		}
		if math.Abs(value) < 1e18 {
			text = strconv.AppendFloat(text, value, 'f', -1, 64)
		} else {
			text = append(text, "null"...)
		}
	}
	return append(text, ']'), nil
}

func rounded(value float64, decimals int) float64 {
	return math.Round(value*math.Pow10(decimals)) / math.Pow10(decimals)
}

// columns builds named series row by row.
type columns map[string]series

func newColumns(names ...string) columns {
	c := columns{}
	for _, name := range names {
		c[name] = nil
	}
	return c
}

func (c columns) add(name string, decimals int, value float64) {
	c[name] = append(c[name], rounded(value, decimals))
}

func pointColumns(points []point, decimals int) columns {
	c := newColumns("t", "y")
	for _, p := range points {
		c.add("t", 2, p.at)
		c.add("y", decimals, p.value)
	}
	return c
}

func (r *Recorder) plots(smoothed bool) plots {
	p := plots{
		Duration: max(r.now(), 0.1), Origin: [2]float64{math.Round(r.last.Pose.X), math.Round(r.last.Pose.Y)},
		Global: r.playback.Node.Estimator().Global(), HasTruth: r.truths.track != nil, Spells: r.spells, Silences: r.silences(smoothed),
		Sensors: []sensorLane{}, Innovations: []innovationChart{}, Calibration: r.learningCharts(),
	}
	for state := range localization.Lost + 1 {
		p.States = append(p.States, state.String())
	}
	p.Opening = p.Duration
	if rays := r.marks.used.Items; len(rays) > 0 {
		p.Opening = rounded(rays[len(rays)*2/3].at, 2) // a moment with something to see
	}
	p.Track, p.Landmarks, p.Events = r.trackColumns(p.Origin, p.Silences), r.landmarkMarks(p.Origin), r.eventMarks(p.Origin)
	p.Used, p.Refused = rayColumns(r.marks.used.Items, p.Origin), rayColumns(r.marks.refused.Items, p.Origin)
	p.Reasons, p.Refused["reason"] = r.reasons()
	p.Fixes, p.Truth = newColumns("x", "y"), newColumns("t", "x", "y")
	for _, fix := range r.marks.fixes.Items {
		columns(p.Fixes).addPlace("x", "y", fix, p.Origin)
	}
	for _, actual := range r.truths.places.Items {
		columns(p.Truth).add("t", 2, actual.at)
		columns(p.Truth).addPlace("x", "y", actual.place, p.Origin)
	}
	for i := range r.sensors {
		log, name := &r.sensors[i], r.playback.Setup.Sensors[i].Name
		if log.messages.count > 0 {
			p.Sensors = append(p.Sensors, r.lane(i))
		}
		for _, c := range log.channels {
			p.Innovations = append(p.Innovations, innovationChart{
				fmt.Sprintf("%s: %s (sigmas)", name, c.name), c.caption(), pointColumns(c.used.Items, 2), pointColumns(c.refused.Items, 2),
			})
		}
	}
	return p
}

func (r *Recorder) lane(sensor int) sensorLane {
	log, setup := &r.sensors[sensor], r.playback.Setup.Sensors[sensor]
	lane := sensorLane{setup.Name, log.messages.first, log.messages.last, log.messages.gaps(r.now()), [][2]float64{}, pointColumns(log.delays, 4)}
	if setup.Kind.Role() == adapter.RoleSightings {
		if lane.Blind = log.sightings.gaps(lane.Last); log.sightings.first > lane.First+briefestGap {
			lane.Blind = append(lane.Blind, [2]float64{lane.First, log.sightings.first})
		}
		if log.sightings.count == log.messages.count {
			lane.Gaps = lane.Gaps[:0] // this detector speaks only when it sees something
		}
	}
	return lane
}

func (c *channel) caption() string {
	if c.count == 0 {
		return "None was used."
	}
	return fmt.Sprintf("Those used: %+.4f ± %.4f %s, and %.0f %% inside the bound.", c.mean(), c.deviation(), c.unit, 100*float64(c.inside)/c.count)
}

func (r *Recorder) eventMarks(origin [2]float64) []eventMark {
	marks := []eventMark{}
	for i, e := range r.events {
		since := e.at
		if e.Since != 0 {
			since = max(e.at-e.Stamp.Sub(e.Since).Seconds(), 0)
		}
		marks = append(marks, eventMark{i + 1, rounded(since, 2), rounded(e.at, 2),
			series{rounded(e.place.X-origin[0], 3), rounded(e.place.Y-origin[1], 3)}, check.Sentence(r.playback.DescribeEvent(e.Event))})
	}
	return marks
}

// reasons words the refusals that are drawn, each wording once, and returns which one each has.
func (r *Recorder) reasons() (texts []string, indices series) {
	known := map[string]int{}
	for _, refusal := range r.marks.refused.Items {
		text := fmt.Sprintf("%s of sensor %s: %s", refusal.subject, r.playback.Setup.Sensors[refusal.sensor].Name, refusal.verdict)
		if _, listed := known[text]; !listed {
			known[text], texts = len(texts), append(texts, text)
		}
		indices = append(indices, float64(known[text]))
	}
	return texts, indices
}

func (c columns) addPlace(x, y string, place localization.Pose, origin [2]float64) {
	c.add(x, 3, place.X-origin[0])
	c.add(y, 3, place.Y-origin[1])
}

func rayColumns(rays []ray, origin [2]float64) columns {
	c := newColumns("t", "x", "y")
	for _, r := range rays {
		c.add("t", 2, r.at)
		c.addPlace("fromX", "fromY", r.from, origin)
		c.addPlace("x", "y", r.to, origin)
	}
	return c
}

// landmarkMarks takes from a huge map the suspects, then those seen, then the nearest.
func (r *Recorder) landmarkMarks(origin [2]float64) []landmarkMark {
	if r.playback.Setup.Estimator.Map == nil {
		return []landmarkMark{}
	}
	all := r.playback.Setup.Estimator.Map.Landmarks()
	marks := make([]landmarkMark, len(all))
	for i, landmark := range all {
		marks[i] = landmarkMark{ID: landmark.ID, X: rounded(landmark.X-origin[0], 3), Y: rounded(landmark.Y-origin[1], 3), Seen: r.landmarks[i] != nil}
	}
	for _, suspect := range r.watcher.Suspects(r.playback) {
		marks[suspect.Landmark].Seems = series{rounded(suspect.X-origin[0], 3), rounded(suspect.Y-origin[1], 3)}
	}
	remoteness := func(mark landmarkMark) float64 {
		if mark.Seen {
			return -1 - float64(len(mark.Seems))
		}
		return mark.X*mark.X + mark.Y*mark.Y
	}
	slices.SortStableFunc(marks, func(a, b landmarkMark) int { return cmp.Compare(remoteness(a), remoteness(b)) })
	return marks[:min(len(marks), maxLandmarks)]
}

func (r *Recorder) learningCharts() []learningChart {
	charts, final := []learningChart{}, r.snapshot()
	for _, learnt := range final.values {
		if !replay.Revealed(learnt) {
			continue
		}
		c := columns{}
		for _, s := range append(slices.Clip(r.calibration.Items), final) {
			if i := slices.IndexFunc(s.values, func(v localization.Learnt) bool { return v.Sensor == learnt.Sensor && v.Name == learnt.Name }); i >= 0 {
				c.add("t", 2, s.at)
				c.add("value", 6, s.values[i].Value)
				c.add("sigma", 6, s.values[i].Sigma)
			}
		}
		if len(c["t"]) < 2 {
			continue
		}
		charts = append(charts, learningChart{
			r.playback.Setup.Sensors[learnt.Sensor].Name + ": " + learnt.Name, fmt.Sprintf("%s, from %g", replay.Quantity(learnt), learnt.Given.Value),
			learnt.Given.Value, c["t"], c["value"], c["sigma"],
		})
	}
	return charts
}
