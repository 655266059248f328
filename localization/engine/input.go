package engine

import (
	"slices"
	"time"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

// headingInterval thins absolute headings, whose error changes slowly.
const headingInterval = 100 * time.Millisecond

// Add takes in a measurement. It fuses nothing: Advance does.
func (e *Engine) Add(m reading.Measurement) {
	if m.Sensor < 0 || m.Sensor >= len(e.config.Sensors) || !validStamp(m.Stamp) {
		e.report(m.Sensor, m.Stamp, reading.Invalid)
		return
	}
	if e.sensors.Motion[m.Sensor] == nil {
		m.Stamp = m.Stamp.Add(-e.clockOffset[m.Sensor])
	}
	// An IMU may give both a heading and a motion. Its one verdict is then that on the motion.
	input, verdict := e.sensors.Motion[m.Sensor], reading.Invalid
	if model := e.sensors.Fixes[m.Sensor]; model != nil {
		var queued bool
		if queued, verdict = e.addFix(&m, model, input != nil); queued && input == nil {
			return
		}
	}
	if input != nil && input.Stage(m.Reading) {
		verdict = e.addMotion(&m, input)
	} else if r, ok := m.Reading.(*sensor.Sightings); ok && e.sensors.Landmarks[m.Sensor] != nil && r.Valid() {
		e.addSightings(&m, r)
		return
	}
	e.report(m.Sensor, m.Stamp, verdict)
}

// addMotion preintegrates a reading, and rewinds if that changes motion which the filter has already used.
func (e *Engine) addMotion(m *reading.Measurement, input *motion.Input) reading.Verdict {
	if e.wheels == nil {
		if r, ok := m.Reading.(*motion.Odometry); ok {
			e.wheels = input
			e.startFrom(m.Stamp, r)
		}
	}
	if e.tooLate(m.Stamp) && !input.Empty() {
		return reading.TooLate
	}
	verdict, changedFrom := input.Commit(m.Stamp)
	if verdict != reading.Repeated {
		if e.MoveClock(m.Stamp); e.now() > changedFrom && e.rewinds() {
			e.rewind(changedFrom)
		}
	}
	return verdict
}

// addFix puts a fix into the history, where it gets its verdict unless it is quiet. Otherwise it gives the verdict now.
func (e *Engine) addFix(m *reading.Measurement, model sensor.FixModel, quiet bool) (queued bool, verdict reading.Verdict) {
	fix, ok := model.Fix(m.Reading)
	if !ok || !fix.Valid() {
		return false, reading.Invalid
	}
	if last := &e.lastHeading[m.Sensor]; !fix.HasPosition {
		if m.Stamp.Sub(*last).Abs() < headingInterval {
			return false, reading.Used
		}
		*last = m.Stamp
	}
	opened, verdict := e.enqueue(m.Stamp, correction)
	if opened == nil {
		return false, verdict
	}
	opened.Sensor, opened.Withheld, opened.IsFix, opened.Fix, opened.reported = m.Sensor, m.Withheld, true, fix, quiet
	return true, verdict
}

func (e *Engine) addSightings(m *reading.Measurement, r *sensor.Sightings) {
	var opened *event
	verdict := reading.Used
	// A reading that holds nothing of use must not cost a rewind. An empty one shows what the sensor misses.
	if len(r.List) == 0 && e.config.Map != nil && !m.Withheld || e.anyUsable(r.List) {
		opened, verdict = e.enqueue(m.Stamp, correction)
	}
	if opened == nil {
		e.refuse(&event{Correction: filter.Correction{Sensor: m.Sensor, Stamp: m.Stamp, Sightings: *r}}, verdict)
		return
	}
	if len(r.List) > e.longest { // room to spare, so that the history's buffers soon stop growing
		e.longest = max(len(r.List), min(len(r.List)+8, 64))
	}
	opened.Sensor, opened.Withheld, opened.IsFix = m.Sensor, m.Withheld, false
	opened.Sightings = sensor.Sightings{Mount: r.Mount, Range: r.Range, List: append(slices.Grow(opened.Sightings.List[:0], e.longest), r.List...)}
}

func (e *Engine) anyUsable(list []sensor.Sighting) bool {
	for i := range list {
		if _, verdict := filter.Screen(e.state.Filter().Landmarks(), &list[i]); verdict == reading.Used {
			return true
		}
	}
	return false
}

// refuse reports a verdict on all that an event holds. A sighting that has a fault of its own gets that one.
func (e *Engine) refuse(refused *event, verdict reading.Verdict) {
	switch {
	case refused.kind != correction || refused.reported || e.config.Observe == nil:
	case refused.IsFix:
		e.report(refused.Sensor, refused.Stamp, verdict)
	default:
		f := e.state.Filter()
		for _, sighting := range refused.Sightings.List {
			e.update = filter.Update{Sensor: refused.Sensor, Stamp: refused.Stamp, Verdict: verdict, IsSighting: true, Sighting: sighting, Landmark: -1}
			if e.update.Located = e.state.Located() && refused.Stamp.Sub(f.Time()).Abs() < motion.MinTimeout; e.update.Located {
				e.update.From = f.Motion.Base(&f.Belief).Compose(refused.Sightings.Mount.Pose)
			}
			if _, own := filter.Screen(f.Landmarks(), &sighting); own != reading.Used {
				e.update.Verdict = own
			}
			e.config.Observe(&e.update)
		}
	}
}

// adoptClockOffset moves a sensor's stamps onto the motion sensors' clock, once it is sure that its own is off.
func (e *Engine) adoptClockOffset() {
	sensor, offset, ok := e.state.TakeClockOffset()
	if !ok {
		return
	}
	e.clockOffset[sensor] += geometry.Seconds(offset)
	for i := e.events.Len() - 1; i >= e.fused; i-- { // those that wait show instants that the filter has passed
		if waiting := e.events.At(i); waiting.kind == correction && waiting.Sensor == sensor {
			e.refuse(waiting, reading.TooLate)
			e.events.Delete(i)
		}
	}
	e.forbidRewinds()
}
