package node_test

import (
	"testing"
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/localization"
)

// motionCount counts the odometry readings that the estimator has been given, by stamp.
type motionCount struct{ fused, atPose map[node.Time]int }

func (c *motionCount) tap(r *rig) {
	c.fused, c.atPose = map[node.Time]int{}, map[node.Time]int{}
	r.options.Measurement = func(m localization.Measurement) {
		if _, isOdometry := m.Reading.(*localization.Odometry); isOdometry {
			c.fused[m.Stamp]++
		}
	}
	r.options.Estimate = func(e *localization.Estimate) { c.atPose[e.Stamp] = c.fused[e.Stamp] }
}

func TestThePoseOfAStampWaitsForItsWholeBatch(t *testing.T) {
	const period, size = 10 * beat, 5
	coarse := func(stamp node.Time) node.Time { return stamp - stamp%node.Time(period) }
	for name, drive := range map[string]func(*rig){
		"from a coarse clock": func(r *rig) { r.run(period) },
		"in a burst": func(r *rig) {
			var held [][]byte
			r.intercept = func(_ string, data []byte) bool {
				held = append(held, append([]byte(nil), data...))
				return true
			}
			r.restamp["odom"] = func(stamp node.Time) node.Time { return coarse(stamp - 1).Add(period) }
			r.run(period)
			for _, data := range held {
				r.receive("odom", data)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			var count motionCount
			r := newRig(t, count.tap, withoutMap, without("imu", "/tf"))
			r.restamp["odom"] = coarse
			for range 30 {
				drive(r)
			}
			r.pause(2 * period) // no later stamp ends the last batch
			r.expectRisingStamps()
			for stamp, fused := range count.fused {
				if late := stamp > epoch.Add(3*period); late && count.atPose[stamp] != fused || late && stamp < coarse(r.robot).Add(-2*period) && fused != size {
					t.Errorf("the pose at %v has %d of %d messages", stamp.Sub(epoch), count.atPose[stamp], fused)
				}
			}
		})
	}
}

func TestThePoseIsNotDelayedWhereBatchesAreNotTheRule(t *testing.T) {
	r := newRig(t)
	r.run(time.Second, r.sendOdometry)
	r.run(time.Second)
	for range 10 {
		r.sendOdometry() // a stray repeat
		for range 5 {
			if r.run(2 * beat); node.Time(r.lastPose().Header.Stamp) != r.robot {
				t.Fatalf("the pose waits at %v", r.driven)
			}
		}
	}
	r.expectRisingStamps()
}
