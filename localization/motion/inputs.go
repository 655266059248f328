package motion

import (
	"time"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/reading"
)

// MaxGap is the longest silence of odometry whose motion is still recovered from its next pose.
const MaxGap = time.Minute

// Config is the settings of a motion sensor: *OdometryConfig or *IMUConfig.
type Config interface {
	reading.Model
	// convert checks a reading, and puts it into the one form that is preintegrated.
	convert(r reading.Reading, into *rates) bool
	// integrate derives a sample from its reading and from the sample before it.
	integrate(p *preintegrator, previous, next *sample)
	newSource(common) source
}

// Input is one motion sensor's readings.
type Input struct {
	owner  belief.Owner
	config Config
	preintegrator
	pending rates
}

// Inputs are the motion sensors of a robot.
type Inputs []*Input

// NewInput returns an empty input for the sensor with this index.
func NewInput(index int, config Config) *Input {
	return &Input{owner: belief.Owner{Index: index, Settings: config}, config: config}
}

// Stage checks a reading, and keeps it for Commit.
func (in *Input) Stage(r reading.Reading) bool { return in.config.convert(r, &in.pending) }

// Commit inserts the staged reading. It returns its verdict, and the instant from which the motion has changed.
func (in *Input) Commit(stamp geometry.Time) (verdict reading.Verdict, changedFrom geometry.Time) {
	return in.add(stamp, &in.pending, in.config)
}

// Horizon is the instant up to which every sensor that is not silent at now has reported.
func (inputs Inputs) Horizon(now geometry.Time) geometry.Time {
	horizon := now
	for _, in := range inputs {
		if !in.Empty() && now.Sub(in.newest) < in.timeout {
			horizon = min(horizon, in.complete())
		}
	}
	return horizon
}

// Newest returns the stamp of the sensor's newest reading.
func (in *Input) Newest() geometry.Time { return in.newest }

// Forget drops the readings that no instant from stamp on needs.
func (inputs Inputs) Forget(stamp geometry.Time) {
	for _, in := range inputs {
		for in.samples.Len() > 2 && in.samples.At(1).stamp <= stamp {
			in.samples.DropFirst()
		}
	}
}
