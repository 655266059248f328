package localization

import "time"

const (
	// A landmark is suspected once this many sightings, made while others vouched for the pose, mostly disagree with the map in one way.
	suspicionSightings = 12
	// suspectGate is the normalized innovation squared, for each row, beyond which a sighting disagrees.
	suspectGate = 6.0
	// vouchTime is for how long a landmark that fitted vouches for the pose.
	vouchTime = 15 * time.Second
)

// suspects finds landmarks that have moved, or were surveyed wrongly. It hears each sighting once, and is not rewound.
type suspects struct {
	records []record // by landmark
	// vouchers are the last two different landmarks that fitted. One that disagrees afterwards casts doubt on them.
	vouchers  [2]voucher
	objector  int
	objection bool
	tainting  int  // landmarks that were suspected only after the filter had used them while they disagreed
	several   bool // more than one landmark has disagreed since one last fitted
}

type voucher struct {
	landmark int
	at       Time
}

type record struct {
	sightings int
	fused     int     // of those that disagree
	misfit    float64 // running share of sightings that disagree
	// x and y are the running mean of where it is seen less where the map has it, and scatter is their variance.
	x, y, scatter float64
	suspected     bool
}

func (s *suspects) holds(landmark int) bool {
	return landmark < len(s.records) && s.records[landmark].suspected
}

// forgive clears all suspicion, when it turns out that the pose was at fault.
func (s *suspects) forgive() {
	clear(s.records)
	*s = suspects{records: s.records, tainting: s.tainting}
}

// weigh takes note of the sighting that is the filter's current problem.
func (s *suspects) weigh(f *filter, sensor *landmarkSensor, o *observation, a *assessment) {
	rows, now := o.sighting.rows(), f.core.now.time
	// A slot soaks up a steady error, so what it holds counts too.
	misfit := a.nis+sensor.soakedUp(o.landmark) > suspectGate*float64(rows)
	if !misfit && !s.holds(o.landmark) {
		if s.vouchers[0].landmark != o.landmark {
			s.vouchers[1] = s.vouchers[0]
		}
		s.vouchers[0], s.objection, s.several = voucher{o.landmark, now}, false, false
	} else if misfit && !s.holds(o.landmark) {
		s.several = s.several || s.objection && s.objector != o.landmark
		s.objector, s.objection = o.landmark, true
	}
	other := s.vouchers[0]
	if other.landmark == o.landmark {
		other = s.vouchers[1]
	}
	vouched := other.at != 0 && now.Sub(other.at) < vouchTime && !s.several
	if misfit && !vouched {
		return
	}
	if !misfit && s.records[o.landmark].misfit < 0.01 { // the usual case needs no geometry
		s.records[o.landmark].add(0, 0, false)
		return
	}
	// The innovation, carried back through the model, is how far the landmark would have to move.
	var dx, dy float64
	for r := range rows {
		byX, byY := -f.problem.h.weight[stateX][r], -f.problem.h.weight[stateY][r]
		step := a.innovation[r] / (byX*byX + byY*byY)
		dx, dy = dx+step*byX, dy+step*byY
	}
	if o.sighting.isPoint() {
		at, landmark := f.belief.pose().Compose(f.problem.timing.shift).Compose(sensor.seenAt(o)), &f.config.Map.landmarks[o.landmark]
		dx, dy = at.X-landmark.X, at.Y-landmark.Y
	}
	if !within(maxCoordinate, dx, dy) {
		return
	}
	r := &s.records[o.landmark]
	if misfit && a.nis < sensor.gates[rows] && !r.suspected {
		r.fused++
	}
	if r.add(dx, dy, misfit); r.suspected && r.fused > suspicionSightings/3 {
		s.tainting, r.fused = s.tainting+1, 0
	}
}

// shakeOff undoes what a landmark did to the belief before it was suspected.
func (f *filter) shakeOff(landmark int) {
	r := &f.suspects.records[landmark]
	pull := (r.x*r.x + r.y*r.y) / 4
	f.belief.addToPose(diagonal(pull, pull, 0))
	f.forget()
}

func (r *record) add(dx, dy float64, misfit bool) {
	r.sightings++
	rate := 1 / float64(min(r.sightings, 2*suspicionSightings))
	if r.misfit -= rate * r.misfit; misfit {
		r.misfit += rate
	}
	dx, dy = dx-r.x, dy-r.y
	r.x, r.y, r.scatter = r.x+rate*dx, r.y+rate*dy, (1-rate)*(r.scatter+rate*(dx*dx+dy*dy))
	if r.suspected {
		r.suspected = r.misfit > 0.3
	} else {
		r.suspected = r.sightings >= suspicionSightings && r.misfit > 0.7 && r.x*r.x+r.y*r.y > 2*r.scatter
	}
}

// soakedUp is the size of the lasting errors that a landmark's slot holds, in variances.
func (s *landmarkSensor) soakedUp(landmark int) (size float64) {
	for i := range s.slots.now.slot {
		if slot := &s.slots.now.slot[i]; slot.taken && slot.landmark == landmark {
			for _, state := range [...]int{s.ranging.lasting[i], s.bearing.lasting[i]} {
				if state != 0 {
					size += square(s.filter.value(state))
				}
			}
		}
	}
	return size
}

func (s *suspects) list(m *Map) (found []Suspect) {
	for i := range s.records {
		if r := &s.records[i]; r.suspected {
			found = append(found, Suspect{i, m.landmarks[i].X + r.x, m.landmarks[i].Y + r.y, r.sightings})
		}
	}
	return found
}
