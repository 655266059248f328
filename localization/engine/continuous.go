package engine

import (
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/motion"
)

// continuous keeps the pose in the odometry frame free of jumps. It follows the filter's dead reckoning, which a rewind
// may change, so it is the one thing that a rewind must not take back.
type continuous struct {
	odomFromReckoned geometry.Pose

	// During a rewind: the filter's time before it, and the continuous pose then.
	rewound     bool
	rewoundFrom geometry.Time
	before      geometry.Pose

	cached   geometry.Frame // the continuous pose at the filter's time
	cachedAt geometry.Pose  // the dead reckoning that it is for
	fresh    bool
}

// anchor makes the continuous pose a given one, where the dead reckoning is as given.
func (c *continuous) anchor(pose, reckoned geometry.Pose) {
	c.odomFromReckoned, c.fresh = pose.Compose(reckoned.Inverse()), false
}

func (c *continuous) frame(f *filter.Filter) *geometry.Frame {
	if reckoned := f.Motion.Reckoning().Pose; !c.fresh || reckoned != c.cachedAt {
		c.cached, c.cachedAt, c.fresh = geometry.NewFrame(c.odomFromReckoned.Compose(reckoned)), reckoned, true
	}
	return &c.cached
}

// hold notes the pose before a rewind.
func (c *continuous) hold(f *filter.Filter) {
	if !c.rewound {
		c.rewound, c.rewoundFrom, c.before = true, f.Time(), c.odomFromReckoned.Compose(f.Motion.Reckoning().Pose)
	}
}

// settle takes up what a rewind has changed, once the filter has caught up again.
func (c *continuous) settle(f *filter.Filter) {
	var d motion.Delta
	f.Motion.Between(&f.Belief, f.Time(), c.rewoundFrom, motion.ForPose, &d)
	c.rewound = false
	c.anchor(c.before, f.Motion.Reckoning().Pose.Compose(motion.Arc(&d.Moved)))
}
