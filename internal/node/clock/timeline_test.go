package clock_test

import (
	"testing"
	"time"

	"landmark_ekf/internal/node/clock"
)

// The sensors are not in their order of preference.
const (
	camera = iota
	imu
	odometry
)

const (
	period = 50 * time.Millisecond
	year   = 8766 * time.Hour
)

// robot has sensors that each publish once in a period.
type robot struct {
	*clock.Timeline
	clock  *clock.Clock
	now    clock.Time       // the driver's clock
	offset [3]time.Duration // of each sensor's stamps from that
}

func newRobot(offset time.Duration) *robot {
	r := &robot{clock: clock.New(false), now: epoch, offset: [3]time.Duration{offset, offset, offset}}
	r.Timeline = clock.NewTimeline(r.clock, clock.Config{
		Sensors: []clock.Class{clock.Aiding, clock.Inertial, clock.Odometry}, History: 2 * time.Second, SensorTimeout: 500 * time.Millisecond,
	})
	r.Connect(odometry)
	r.clock.Advance(r.now)
	return r
}

func (r *robot) shift(by time.Duration) {
	for i := range r.offset {
		r.offset[i] += by
	}
}

type outcome struct {
	refused [3]int
	jumps   []clock.Decision
}

func (r *robot) run(d time.Duration, sensors ...int) (o outcome) {
	for range d / period {
		r.now = r.now.Add(period)
		r.clock.Advance(r.now)
		for _, s := range sensors {
			switch decision := r.Judge(s, r.now.Add(r.offset[s]), r.clock.Now()); decision.Verdict {
			case clock.Refuse:
				o.refused[s]++
			case clock.Jump:
				o.jumps = append(o.jumps, decision)
			}
		}
	}
	return o
}

func (r *robot) runAll(d time.Duration) outcome { return r.run(d, odometry, imu, camera) }

func (o outcome) isClean() bool { return o.refused == [3]int{} && o.jumps == nil }

func TestLiveStampsAndThoseOfAnOldRecordingAreAccepted(t *testing.T) {
	for _, offset := range []time.Duration{0, -3 * year} {
		r := newRobot(offset)
		if o := r.runAll(5 * time.Second); !o.isClean() || !r.IsMaster(odometry) || r.Length() != 5*time.Second-period {
			t.Errorf("offset %v: %+v over %v", offset, o, r.Length())
		}
	}
}

func TestTheFirstStamp(t *testing.T) {
	r := newRobot(-3 * year)
	if d := r.Judge(odometry, 0, r.clock.Now()); d.Verdict != clock.Refuse || d.Reason != clock.ZeroStamp {
		t.Errorf("a zero stamp: %+v", d)
	}
	if r.run(time.Second, imu, camera); r.Started() {
		t.Error("another sensor chose the clock while odometry was expected")
	}
	r = newRobot(time.Hour)
	if o := r.run(time.Second, odometry); o.refused[odometry] != 2 || o.jumps != nil {
		t.Errorf("stamps from the future: %+v", o)
	}
}

func TestOneSensorOnAnotherClockIsRefused(t *testing.T) {
	for _, sensor := range []int{camera, imu, odometry} {
		for _, offset := range []time.Duration{time.Hour, -time.Hour} {
			r := newRobot(0)
			r.runAll(5 * time.Second)
			r.offset[sensor] = offset
			var want [3]int
			want[sensor] = int(20 * time.Second / period)
			o := r.runAll(20 * time.Second)
			if ahead, ofMaster := r.Offset(sensor); o.refused != want || o.jumps != nil || ahead != offset || ofMaster {
				t.Errorf("sensor %d off by %v: %+v, measured as %v", sensor, offset, o, ahead)
			}
		}
	}
}

func TestJumps(t *testing.T) {
	for name, c := range map[string]struct {
		offset, step, driverStep time.Duration
		jumps                    int
		loop                     bool
		mostRefused              time.Duration
	}{
		"a recording loops":             {offset: -year, step: -30 * time.Second, jumps: 1, loop: true, mostRefused: time.Second},
		"a gap in fast playback":        {offset: -year, step: 20 * time.Second, mostRefused: 2 * period},
		"a later recording follows":     {offset: -year, step: time.Hour, jumps: 1, mostRefused: time.Second},
		"the computer's clock is set":   {driverStep: -time.Hour, jumps: 1, mostRefused: 2 * period},
		"only the robot's clock is set": {step: time.Hour, jumps: 1, mostRefused: 5 * time.Second},
	} {
		r := newRobot(c.offset)
		r.runAll(30 * time.Second)
		r.shift(c.step)
		r.now = r.now.Add(c.driverStep)
		o := r.runAll(10 * time.Second)
		if len(o.jumps) != c.jumps || o.refused[odometry] == 0 || time.Duration(o.refused[odometry])*period > c.mostRefused {
			t.Errorf("%s: %+v", name, o)
		} else if c.jumps > 0 && (o.jumps[0].Loop != c.loop || (o.jumps[0].Step-c.step-c.driverStep).Abs() > c.mostRefused+period) {
			t.Errorf("%s: %+v", name, o.jumps[0])
		}
		if o := r.runAll(time.Second); !o.isClean() || r.Newest() != r.now.Add(r.offset[odometry]) {
			t.Errorf("%s: afterwards %+v", name, o)
		}
	}
}

func TestALateBurstIsNoJump(t *testing.T) {
	r := newRobot(0)
	r.runAll(5 * time.Second)
	r.run(3*time.Second, imu)
	for late := 3 * time.Second; late > 0; late -= period {
		if d := r.Judge(odometry, r.now.Add(period-late), r.clock.Now()); d.Verdict != clock.Accept {
			t.Fatalf("%v late: %+v", late, d)
		}
	}
}

func TestTheMasterIsTheBestSensorThatPublishes(t *testing.T) {
	r := newRobot(0)
	for _, sensors := range [][]int{{odometry, imu, camera}, {imu, camera}, {camera}, {odometry, imu, camera}} {
		if o := r.run(time.Second, sensors...); !o.isClean() || !r.IsMaster(sensors[0]) {
			master, _ := r.Master()
			t.Errorf("of %v the master is %d: %+v", sensors, master, o)
		}
	}
}

func TestResetAcceptsEarlierStampsAtOnce(t *testing.T) {
	r := newRobot(-year)
	r.runAll(30 * time.Second)
	r.Reset()
	r.shift(-30 * time.Second)
	if o := r.runAll(time.Second); !o.isClean() {
		t.Errorf("%+v", o)
	}
}

func TestExtrapolationIsOnAGridAndEnds(t *testing.T) {
	r := newRobot(0)
	if r.UntilExtrapolation(0) != clock.Never {
		t.Error("it is due before the first stamp")
	}
	r.runAll(5 * time.Second)
	estimated, count := r.Newest(), 0
	for wait := r.UntilExtrapolation(estimated); wait != clock.Never && count < 100; wait = r.UntilExtrapolation(estimated) {
		r.now = r.now.Add(wait)
		r.clock.Advance(r.now)
		stamp := r.Extrapolate()
		if stamp <= estimated || stamp >= r.now || stamp%100e6 != 0 || r.Silence() <= r.Timeout(odometry) || r.Silence() > r.ExtrapolationLimit() {
			t.Fatalf("%v after the last stamp, it gave %v after it", r.Silence(), stamp.Sub(r.Newest()))
		}
		estimated, count = stamp, count+1
	}
	if count != 12 { // 0.4 s to 1.5 s
		t.Errorf("%d stamps", count)
	}
}
