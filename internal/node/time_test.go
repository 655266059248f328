package node_test

import (
	"slices"
	"testing"
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/localization"
)

func (r *rig) expectNoPoseOutside(from node.Time) {
	r.Helper()
	for _, pose := range r.poses {
		if stamp := node.Time(pose.Header.Stamp); stamp < from || stamp > r.robot {
			r.Fatalf("a pose is stamped %v from the present", stamp.Sub(r.robot))
		}
	}
}

func TestASensorOnAnotherClockNeverMovesTheEstimatorAndIsReported(t *testing.T) {
	faults := map[string]func(node.Time) node.Time{
		"its stamps are zero":     func(node.Time) node.Time { return 0 },
		"are 10.0 years ahead of": shiftedBy(10 * year),
		"are 30.0 s ahead of":     shiftedBy(30 * time.Second),
		"are 60.0 s behind":       shiftedBy(-time.Minute),
	}
	for setting, change := range map[string]func(*rig){"live": func(*rig) {}, "simulated": withSimTime, "old bag": asOldBag} {
		for _, topic := range []string{"imu", "landmarks"} {
			for words, fault := range faults {
				t.Run(setting+"/"+topic+"/"+words, func(t *testing.T) {
					r := newRig(t, change, without("odom"))
					start := r.robot
					r.restamp[topic] = fault
					r.run(2500 * time.Millisecond) // it has the first word,
					r.silent["odom"] = false
					r.run(6 * time.Second)
					r.silent["odom"] = true
					r.run(2 * time.Second) // and is not trusted when odometry falls silent either
					r.expectNoPoseOutside(start)
					r.expectRisingStamps()
					r.expectStatus("sensor "+topic, node.Warning, words)
					r.expectLoggedOnce("sensor "+topic, words)
					if topic == "imu" { // it has coasted on sightings alone
						r.expectWithin(0.25)
					}
				})
			}
		}
	}
}

func TestAnIMUSecondsAheadDoesNotStampThePoses(t *testing.T) {
	r := newRig(t, func(r *rig) { r.restamp["imu"] = shiftedBy(2 * time.Second) })
	r.run(5 * time.Second)
	r.silent["odom"] = true
	r.run(2 * time.Second)
	r.expectNoPoseOutside(epoch)
	r.expectStatus("sensor imu", node.Warning, "2.0 s ahead of the node's clock")
}

func TestOdometryOnAnotherClockIsTheOneBlamed(t *testing.T) {
	for _, healthyFor := range []time.Duration{0, 2 * time.Second} {
		r := newRig(t)
		r.run(healthyFor)
		r.restamp["odom"] = shiftedBy(5 * year)
		r.run(10 * time.Second)
		r.expectNoPoseOutside(epoch)
		r.expectStatus("sensor odom", node.Warning, "5.0 years ahead of the node's clock")
		r.expectStatus("sensor imu", node.Info)
		delete(r.restamp, "odom")
		r.run(7 * time.Second)
		r.expectStatus("sensor odom", node.Info)
		r.expectOnTrack()
		r.expectRisingStamps()
	}
}

func TestAFewWildStampsCostOnlyThoseMessages(t *testing.T) {
	for _, shift := range []time.Duration{5 * year, time.Hour, -time.Hour} {
		for _, change := range []func(*rig){func(*rig) {}, asOldBag} {
			r := newRig(t, change, without("imu"))
			start := r.robot
			r.run(time.Second)
			r.restamp["odom"] = shiftedBy(shift)
			r.run(200 * time.Millisecond)
			delete(r.restamp, "odom")
			r.run(time.Second)
			if len(r.poses) != 100 || r.refused(0, "another clock") != 10 {
				t.Errorf("by %v: %d poses, and %+v", shift, len(r.poses), r.Stats()[0].Refused)
			}
			r.expectNoPoseOutside(start)
			r.expectOnTrack()
		}
	}
}

func TestStampsThatAreAllOffsetFromArrivalWork(t *testing.T) {
	for _, offset := range []time.Duration{-50 * year, -time.Hour, -4 * time.Second, 4 * time.Second, 3 * year} {
		r := newRig(t, func(r *rig) { r.robot = epoch.Add(offset) })
		r.run(8 * time.Second)
		if len(r.poses) < 398 {
			t.Errorf("offset by %v: %d poses for 400 messages", offset, len(r.poses))
		}
		r.expectOnTrack()
		r.expectNoWarning()
	}
}

func TestPlaybackWithoutClockAtAnyPace(t *testing.T) {
	for _, pace := range []float64{0.2, 50} {
		r := newRig(t, asOldBag)
		keepPace := func() { r.now = r.now.Add(time.Duration(float64(beat)/pace) - beat) }
		step := func() { keepPace(); r.step() }
		for range 400 {
			step()
		}
		if len(r.poses) != 200 {
			t.Errorf("at %g times: %d poses for 200 messages", pace, len(r.poses))
		}
		r.robot, r.driven = r.robot.Add(19*time.Second), r.driven+19*time.Second
		r.now = r.now.Add(time.Duration(19 * float64(time.Second) / pace))
		for range 500 {
			step()
		}
		r.expectOnTrack()
		r.expectRisingStamps()
	}
}

func TestAPausedRecordingGoesOn(t *testing.T) {
	r := newRig(t, asOldBag)
	r.run(2 * time.Second)
	r.now = r.now.Add(time.Minute)
	r.run(6 * time.Second)
	if stats := r.Stats(); len(stats[0].Refused)+len(stats[1].Refused) > 0 || r.refused(2, "late") > 0 {
		t.Errorf("refused: %+v", stats)
	}
	r.expectOnTrack()
	r.expectRisingStamps()
}

func TestBurstsThatArriveFiveSecondsLateAreFusedAtTheirStamps(t *testing.T) {
	for _, delayed := range [][]string{{"landmarks"}, {"odom", "/tf"}, {"odom", "/tf", "imu", "landmarks"}} {
		for _, change := range []func(*rig){func(*rig) {}, asOldBag} {
			r := newRig(t, change)
			r.run(2 * time.Second)
			queues := map[string][][]byte{}
			r.intercept = func(topic string, data []byte) bool {
				queues[topic] = append(queues[topic], slices.Clone(data))
				return slices.Contains(delayed, topic)
			}
			r.run(5 * time.Second)
			r.intercept = nil
			for _, topic := range delayed {
				for _, data := range queues[topic] {
					r.receive(topic, data)
				}
			}
			r.run(200 * time.Millisecond)
			for i, stats := range r.Stats() {
				if r.refused(i, "late")+r.refused(i, "clock")+r.refused(i, "future") > 0 {
					t.Errorf("with %v late, sensor %d has %+v", delayed, i, stats.Refused)
				}
			}
			r.expectOnTrack()
			r.expectRisingStamps()
		}
	}
}

func TestMessagesThatWereOvertakenAreFused(t *testing.T) {
	r := newRig(t)
	r.run(time.Second)
	queues := map[string][][]byte{}
	r.intercept = func(topic string, data []byte) bool {
		queues[topic] = append(queues[topic], slices.Clone(data))
		return true
	}
	r.run(400 * time.Millisecond)
	r.intercept = nil
	r.run(3 * time.Second)
	for _, topic := range []string{"odom", "imu", "landmarks"} {
		for _, data := range queues[topic] {
			r.receive(topic, data)
		}
	}
	r.run(time.Second)
	for i := range 3 {
		if r.refused(i, "clock") > 0 {
			t.Errorf("sensor %d has %+v", i, r.Stats()[i].Refused)
		}
	}
	if stats := r.Stats()[2]; stats.Used < 7*stats.Messages-3 {
		t.Errorf("the landmarks have %+v", stats)
	}
	r.expectOnTrack()
}

func TestASteadyDelayIsFusedAndPointedOut(t *testing.T) {
	r := newRig(t)
	var queue [][]byte
	r.intercept = func(topic string, data []byte) bool {
		if topic == "landmarks" {
			if queue = append(queue, slices.Clone(data)); len(queue) > 8 {
				r.receive(topic, queue[0])
				queue = queue[1:]
			}
		}
		return topic == "landmarks"
	}
	r.run(20 * time.Second)
	r.expectOnTrack()
	if s := r.expectStatus("sensor landmarks", node.Warning, "1.6 s behind those of sensor odom"); s.value("delay (s)") != "1.600" {
		t.Errorf("the status has %v", s.values)
	}
}

func TestALoopingRecordingStartsOver(t *testing.T) {
	for _, c := range []struct {
		words  string
		change func(*rig)
		length time.Duration
	}{{"/clock jumped back", withSimTime, 4 * time.Second}, {"recording loops", asOldBag, 12 * time.Second}, {"recording loops", asOldBag, 4 * time.Second}} {
		restarts := 0
		r := newRig(t, c.change, func(r *rig) { r.options.Restart = func() { restarts++; r.poses = nil; clear(r.transforms) } })
		start := r.robot
		r.run(c.length)
		r.robot, r.driven = start, 0
		r.run(6 * time.Second)
		if restarts != 1 {
			t.Errorf("%d restarts", restarts)
		}
		r.expectLoggedOnce(c.words)
		r.expectOnTrack()
		r.expectRisingStamps()
		if header, _ := r.lastTransform("odom"); header.Stamp != int64(r.robot.Add(tolerance)) {
			t.Errorf("map to odom is stamped %v from the present", node.Time(header.Stamp).Sub(r.robot))
		}
	}
}

func TestThePoseSurvivesTheSystemClockBeingSet(t *testing.T) {
	for _, step := range []time.Duration{5 * year, -time.Hour, -3 * time.Second} {
		// With no sightings, only the pose that is carried over can be right.
		r := newRig(t, withOdomTF, without("landmarks"))
		r.run(6 * time.Second)
		r.now, r.robot = r.now.Add(step), r.robot.Add(step)
		for _, input := range r.inputs["imu"] { // a live driver runs no ticks in between
			input.Receive(nil, r.now)
		}
		r.run(300 * time.Millisecond)
		r.expectWithin(0.25)
		if _, odomFromBase := r.lastTransform("base_link"); gap(odomFromBase, r.odomFromBase()) > 0.25 {
			t.Errorf("set by %v: odom to base is off by %.2f", step, gap(odomFromBase, r.odomFromBase()))
		}
	}
}

func TestWaitingForClockIsSaidAndBlocksNothing(t *testing.T) {
	r := newRig(t, withSimTime)
	r.playing = false
	r.run(5 * time.Second)
	r.expectOnTrack()
	r.expectLoggedOnce("nothing has come on /clock")
	r.playing = true
	r.run(2 * time.Second)
	if len(r.poses) != 350 {
		t.Errorf("%d poses for 350 messages", len(r.poses))
	}
	r.expectStatus("localization", node.Info, "tracking")
}

func TestAPlayerThatIsSlowToStartIsNoProblem(t *testing.T) {
	r := newRig(t, withSimTime)
	r.playing, r.silent["odom"], r.silent["imu"], r.silent["landmarks"] = false, true, true, true
	r.run(10 * time.Second)
	if slices.ContainsFunc(r.log, func(n node.Notice) bool { return n.Level > node.Info }) {
		t.Errorf("logged %v", r.log)
	}
	r.run(10 * time.Second)
	r.expectLoggedOnce("nothing has come on /clock")
}

func TestAPausedClockStopsTheTimeoutsButNotTheDiagnostics(t *testing.T) {
	r := newRig(t, withSimTime)
	r.run(2 * time.Second)
	reports := r.counts[node.OutputDiagnostics]
	r.now = r.now.Add(30 * time.Second)
	r.CatchUp(r.now)
	if got := r.counts[node.OutputDiagnostics] - reports; len(r.poses) != 100 || got != 30 {
		t.Errorf("%d poses and %d reports", len(r.poses), got)
	}
	r.expectNoWarning()
}

func TestAnIdleNodeNeedsOneTickASecond(t *testing.T) {
	r := newRig(t)
	for _, busyFor := range []time.Duration{0, time.Second} {
		r.run(busyFor)
		r.pause(10 * time.Second)
		for range 100 {
			r.Tick(r.NextTick())
			r.now, r.robot = r.NextTick(), r.NextTick()
			if r.Tick(r.now); r.NextTick().Sub(r.now) != time.Second {
				t.Fatalf("the next tick is in %v", r.NextTick().Sub(r.now))
			}
		}
	}
}

func TestCatchingUpWithYearsTakesFewTicks(t *testing.T) {
	r := newRig(t)
	r.run(time.Second)
	r.now = 1<<63 - 1
	r.CatchUp(r.now)
	r.CatchUp(r.now)
	if reports := r.counts[node.OutputDiagnostics]; reports > 100 {
		t.Errorf("%d reports", reports)
	}
}

func TestTapsHearEveryMessageEvenWithoutAMap(t *testing.T) {
	var deliveries, measurements, updates [3]int
	r := newRig(t, withoutMap, func(r *rig) {
		r.landmarks, r.options.Publisher = surveyed(), nil
		r.restamp["imu"] = shiftedBy(15 * time.Millisecond)
		r.options.Delivery = func(d node.Delivery) { deliveries[d.Sensor]++ }
		r.options.Measurement = func(m localization.Measurement) { measurements[m.Sensor]++ }
		r.options.Update = func(u *localization.Update) { updates[u.Sensor]++ }
	})
	r.run(2 * time.Second)
	r.Finish()
	if want := [3]int{100, 200, 10}; deliveries != want || measurements != want || updates != [3]int{100, 200, 70} {
		t.Errorf("deliveries %v, measurements %v, updates %v", deliveries, measurements, updates)
	}
	r.expectLoggedOnce("landmark_map is not set")
}
