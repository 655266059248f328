package main

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"landmark_ekf/internal/bag"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

const (
	settling    = 30 * time.Second // after a search, before the score counts
	foundWithin = 1.0              // m: a wrong start has been left behind
	baseline    = 1.0              // m between two landmarks that can place a robot
)

// result is what one variant gave on one recording.
type result struct {
	truth.Score
	skipped bool

	// For a search.
	sighted, found localization.Time // two landmarks a baseline apart; the first pose
	first          truth.Miss
}

// results holds, for each variant, a result for each recording.
type results struct {
	recordings []recording
	of         map[*variant][]result
}

func runVariants(data, folder string, chosen []*variant) (results, error) {
	recordings, err := findRecordings(data, folder)
	if err != nil {
		return results{}, err
	}
	all, jobs := results{recordings, map[*variant][]result{}}, onEveryCore()
	for _, v := range chosen {
		measured := make([]result, len(recordings))
		all.of[v] = measured
		for i, from := range recordings {
			jobs.Go(func() error { return measured[i].measure(from, v) })
		}
	}
	return all, jobs.Wait()
}

func onEveryCore() *errgroup.Group {
	jobs := new(errgroup.Group)
	jobs.SetLimit(runtime.GOMAXPROCS(0))
	return jobs
}

// load returns the set-up that these arguments of -p give.
func load(parameters ...string) (node.Setup, error) { return loadAfter(nil, parameters) }

func loadAfter(files []params.Source, parameters []string) (node.Setup, error) {
	args := params.Arguments{Sources: files}
	for _, parameter := range parameters {
		args.Sources = append(args.Sources, params.Source{Assignment: parameter})
	}
	set, err := params.Load(args)
	if err != nil {
		return node.Setup{}, err
	}
	return set.Setup, nil
}

func (r *result) measure(from recording, v *variant) error {
	setup, err := from.setup(v.parameters...)
	if err != nil {
		return err
	}
	var options replay.Options
	scorer, path := truth.NewScorer(from.track), from.bag()
	options.Measurement = r.watchSightings(setup.Estimator.Map)
	options.Estimate = func(estimate *localization.Estimate) {
		if !v.searches || r.settled(estimate, from.track, v == wrongStart) {
			scorer.Add(from.atPoint(*estimate))
		}
	}
	if v.alter != nil {
		v.alter(&setup, &options)
	}
	if v.smooths {
		if options.Revise, err = replay.Hindsight(path, setup, options); err != nil {
			return err
		}
	}
	playback, err := replay.Open(path, setup, options)
	if err != nil {
		return err
	}
	if r.skipped = v.bearings && slices.ContainsFunc(playback.Bag.Topics(), holdsRangesOnly); r.skipped {
		return nil
	}
	err = playback.Play()
	r.Score = scorer.Score()
	return err
}

func holdsRangesOnly(topic *bag.Topic) bool { return strings.HasSuffix(topic.Type, "RangeBeacon") }

// watchSightings returns a tap that notes when the robot has seen enough to be placed.
func (r *result) watchSightings(landmarks *localization.Map) func(localization.Measurement) {
	seen := map[int]localization.Landmark{}
	return func(m localization.Measurement) {
		sightings, ok := m.Reading.(*localization.Sightings)
		if !ok || r.sighted != 0 || landmarks == nil {
			return
		}
		for _, sighting := range sightings.List {
			i, mapped := landmarks.Find(sighting.ID)
			if !mapped {
				continue
			}
			seen[i] = landmarks.Landmarks()[i]
			for _, other := range seen {
				if math.Hypot(other.X-seen[i].X, other.Y-seen[i].Y) >= baseline {
					r.sighted = m.Stamp
				}
			}
		}
	}
}

// settled notes the pose that ends a search, and reports whether that is long enough ago for the score to count.
func (r *result) settled(estimate *localization.Estimate, track truth.Track, startedWrong bool) bool {
	if r.found != 0 {
		return estimate.Stamp.Sub(r.found) >= settling
	}
	if pose, known := track.At(estimate.Stamp); known {
		if miss := truth.Compare(*estimate, pose); !startedWrong || miss.Position < foundWithin {
			r.found, r.first = estimate.Stamp, miss
		}
	}
	return false
}
