package tune

import (
	"cmp"
	"math"
	"slices"
	"time"

	"landmark_ekf/internal/params"
	"landmark_ekf/localization"
)

const (
	// longestStretch keeps a test near a cold start. In a long run the estimator would learn it all again, and hide what tuning gains.
	longestStretch = time.Minute
	// longestPause is the most that a silence counts towards a drive's duration.
	longestPause = 5 * time.Second
	// settling is how soon a wrong initial pose shows.
	settling = time.Minute
)

// stretch is a part of a drive that can be replayed on its own.
type stretch struct {
	Drive
	start     *localization.Pose // nil where it is not known
	continues bool               // the stretch before it
	fold      int
}

// sort puts the measurements in stamp order, which spares the estimator its rewinding.
func (d Drive) sort() {
	slices.SortStableFunc(d, func(a, b localization.Measurement) int { return cmp.Compare(a.Stamp, b.Stamp) })
}

// step returns the time that a measurement adds to the drive.
func (d Drive) step(i int) time.Duration {
	return min(d[i].Stamp.Sub(d[max(i-1, 0)].Stamp), longestPause)
}

func (d Drive) duration() (total time.Duration) {
	for i := range d {
		total += d.step(i)
	}
	return total
}

// newEstimator returns an estimator that starts where the stretch does.
func (s *stretch) newEstimator(set *params.Set, observe func(*localization.Update)) (*localization.Estimator, error) {
	config := set.Setup.EstimatorConfig()
	config.InitialPose, config.Observe = s.start, observe
	return localization.New(config)
}

// cut divides the drives into stretches, and those into folds. It returns none where nothing can correct the pose.
func (t *tuner) cut(drives []Drive) ([]stretch, error) {
	var total time.Duration
	for _, drive := range drives {
		total += drive.duration()
	}
	longest := total.Seconds() / (folds * math.Ceil(total.Seconds()/folds/longestStretch.Seconds()))
	byDrive := make([][]stretch, len(drives))
	err := t.inParallel(0, 0.1, len(drives), func(i int) (err error) {
		byDrive[i], err = t.cutDrive(drives[i], max(int(math.Ceil(drives[i].duration().Seconds()/longest-0.01)), 1))
		return err
	})
	stretches := slices.Concat(byDrive...)
	var elapsed time.Duration
	for i := range stretches {
		lasts := stretches[i].duration()
		stretches[i].fold, elapsed = min(int(folds*(elapsed+lasts/2)/total), folds-1), elapsed+lasts
	}
	return stretches, err
}

// cutDrive runs the given parameters over a drive, to find the pose at each cut between its equal pieces.
func (t *tuner) cutDrive(drive Drive, pieces int) ([]stretch, error) {
	stretches := []stretch{{Drive: drive, start: t.given.Setup.Estimator.InitialPose}}
	estimator, err := stretches[0].newEstimator(t.given, nil)
	if err != nil || !estimator.Global() {
		return nil, err
	}
	var elapsed, looked time.Duration
	length, first := drive.duration()/time.Duration(pieces), 0
	for i, m := range drive {
		elapsed += drive.step(i)
		if elapsed < settling && elapsed-looked > time.Second/4 {
			if looked = elapsed; estimator.Estimate().State == localization.Lost {
				stretches[0].start = nil // the initial pose is that of another drive, and would teach nonsense
			}
		}
		if elapsed >= time.Duration(len(stretches))*length && len(stretches) < pieces {
			next := stretch{Drive: drive[i:], continues: true}
			if estimate := estimator.Estimate(); estimate.State.HasPose() {
				next.start = &estimate.Pose
			}
			stretches[len(stretches)-1].Drive, first = drive[first:i], i
			stretches = append(stretches, next)
		}
		estimator.Add(m)
	}
	return stretches, nil
}

// joinExcept leaves a fold out, and joins the remaining stretches that follow on from one another.
func joinExcept(stretches []stretch, fold int) (joined []stretch) {
	for i, s := range stretches {
		switch {
		case s.fold == fold:
		case s.continues && stretches[i-1].fold != fold:
			last := &joined[len(joined)-1]
			last.Drive = last.Drive[:len(last.Drive)+len(s.Drive)] // they share one array
		default:
			joined = append(joined, s)
		}
	}
	return joined
}
