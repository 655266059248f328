package localization

import (
	"cmp"
	"slices"
	"time"
)

// lookAhead is how far past the filter the tracks are filled in a run that has the whole recording.
const lookAhead = time.Second

// recording is a set of measurements in the order that lets a filter take them with no rewinding.
type recording struct {
	measurements []Measurement
	order        []due
	end          Time // the last stamp of a motion reading
}

// due is when a measurement must be added. A motion reading is needed from the stamp of the one before it.
type due struct {
	at    Time
	index int
}

func newRecording(measurements []Measurement) *recording {
	r := &recording{measurements: measurements, order: make([]due, len(measurements))}
	for i, m := range measurements {
		r.order[i] = due{m.Stamp, i}
	}
	byTime := func(a, b due) int { return cmp.Or(cmp.Compare(a.at, b.at), a.index-b.index) }
	slices.SortFunc(r.order, byTime)
	previous := map[int]Time{}
	for i := range r.order {
		m := &measurements[r.order[i].index]
		r.end = m.Stamp
		if _, wheels := m.Reading.(*Odometry); wheels {
			if at, ok := previous[m.Sensor]; ok && m.Stamp.Sub(at) < maxGap {
				r.order[i].at = at + 1
			}
			previous[m.Sensor] = m.Stamp
		}
	}
	slices.SortStableFunc(r.order, func(a, b due) int { return cmp.Compare(a.at, b.at) })
	return r
}

// play runs the recording through a new filter.
func (r *recording) play(f *filter) {
	f.manual = true
	for _, next := range r.order {
		f.advance(next.at.Add(-lookAhead))
		f.add(r.measurements[next.index])
	}
	f.advance(r.end)
}

// inheritedValue returns what an earlier run learnt for a parameter.
func (f *filter) inheritedValue(sensor int, name string) (float64, bool) {
	for i := range f.inherited {
		if l := &f.inherited[i]; l.Sensor == sensor && l.Name == name {
			return l.Value, true
		}
	}
	return 0, false
}
