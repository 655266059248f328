package tune

import (
	"math"
	"sort"
	"time"

	"landmark_ekf/localization"
)

const (
	// A robot stands while its odometry stays within these of where it stopped, and reports no more than these speeds.
	restDistance, restTurn  = 0.001, 0.002 // m, rad
	restSpeed, restTurnRate = 0.005, 0.02  // m/s, rad/s
	// restMargin is left out at each end of a rest: the body rocks, and clocks differ.
	restMargin = 500 * time.Millisecond
	// shortestRest is what must remain.
	shortestRest = time.Second
	// restSilence is the longest that odometry may be silent and still vouch for a rest.
	restSilence = 1500 * time.Millisecond
)

// rests returns the parts of a drive in which the first odometry stands still.
func (d Drive) rests() (rests []Drive) {
	var (
		wheels     = -1
		from, last localization.Time
		place      localization.Pose // where the rest began
		reckoned   localization.Pose // by the twist, since then
	)
	end := func() {
		if rest := d.between(from.Add(restMargin), last.Add(-restMargin)); rest.duration() >= shortestRest {
			rests = append(rests, rest)
		}
	}
	for _, m := range d {
		odometry, ok := m.Reading.(*localization.Odometry)
		if !ok || wheels >= 0 && m.Sensor != wheels {
			continue
		}
		interval, twist := m.Stamp.Sub(last), odometry.Twist
		reckoned = reckoned.Compose(localization.Pose{X: twist.Forward * interval.Seconds(), Yaw: twist.Turn * interval.Seconds()})
		moved := reckoned
		if odometry.HasPose {
			moved = place.Between(odometry.Pose)
		}
		still := math.Hypot(moved.X, moved.Y) <= restDistance && math.Abs(moved.Yaw) <= restTurn &&
			math.Hypot(twist.Forward, twist.Sideways) <= restSpeed && math.Abs(twist.Turn) <= restTurnRate
		if wheels < 0 || !still || interval > restSilence {
			end()
			wheels, from, place, reckoned = m.Sensor, m.Stamp, odometry.Pose, localization.Pose{}
		}
		last = m.Stamp
	}
	end()
	return rests
}

func (d Drive) between(from, to localization.Time) Drive {
	if to <= from {
		return nil
	}
	first := sort.Search(len(d), func(i int) bool { return d[i].Stamp >= from })
	return d[first:sort.Search(len(d), func(i int) bool { return d[i].Stamp > to })]
}
