package report

import (
	"time"

	"landmark_ekf/internal/stats"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

// truthLog puts the truth on the page's clock, whether or not there is a pose. The measurements' stamps tie the two clocks together.
type truthLog struct {
	track  truth.Track // nil without truth
	places stats.Sample[truePlace]
	known  float64 // s of the run that have truth

	newest   localization.Time // of the stamps, or 0 at the start of a run
	newestAt float64
}

type truePlace struct {
	at    float64
	place localization.Pose
}

// at returns the true pose, or nowhere.
func (l *truthLog) at(stamp localization.Time) localization.Pose {
	if actual, known := l.track.At(stamp); known {
		return actual
	}
	return nowhere
}

// advance samples the truth up to a stamp that came now, also across a silence of the sensors.
func (l *truthLog) advance(now float64, stamp localization.Time) {
	const period, mostSteps = 0.1, 1000 // s
	if l.track == nil || stamp <= l.newest {
		return
	}
	if l.newest == 0 {
		l.newest = stamp.Add(-seconds(now - l.newestAt))
	}
	steps := min(1+int((now-l.newestAt)/period), mostSteps)
	for step := 1; step <= steps; step++ {
		share := float64(step) / float64(steps)
		then := l.newest + localization.Time(share*float64(stamp-l.newest))
		if _, known := l.track.At(then); known {
			l.known += (now - l.newestAt) / float64(steps)
		}
		l.places.Add(truePlace{l.newestAt + share*(now-l.newestAt), l.at(then)}, maxTruth)
	}
	l.newest, l.newestAt = stamp, now
}

// finish samples the truth from the last stamp to the end of the run.
func (l *truthLog) finish(end float64) {
	if l.newest != 0 {
		l.advance(end, l.newest.Add(seconds(end-l.newestAt)))
	}
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
