package replay

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"landmark_ekf/internal/bag"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/testenv"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

var (
	warehouse      = testenv.Root("bags", "warehouse", "bag")
	warehouseSetUp = []string{"-p", "landmark_map:=" + testenv.Root("bags", "warehouse", "landmarks.csv"), "-p", "initial_pose:=[0,0,0]"}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(flags ...string) *params.Set {
	args, _, err := params.ParseROS2(flags)
	return must(params.Load(must(args, err)))
}

// run is a replay, with every pose.
type run struct {
	*Playback
	poses []localization.Estimate
}

func tryPlay(path string, options Options, flags ...string) (r run, err error) {
	set := load(flags...)
	options.Resolve = set.Names.Resolve
	options.Estimate = func(e *localization.Estimate) { r.poses = append(r.poses, *e) }
	r.Playback, err = Run(path, set.Setup, options)
	return r, err
}

func play(t *testing.T, path string, flags ...string) run {
	t.Helper()
	r, err := tryPlay(path, Options{}, flags...)
	if err != nil || len(r.poses) == 0 {
		t.Fatalf("%d poses, error %v", len(r.poses), err)
	}
	return r
}

func (r run) said(text string) bool {
	for _, notice := range r.Notices {
		if strings.Contains(notice.Text, text) {
			return true
		}
	}
	return false
}

func (r run) score(track truth.Track) truth.Score {
	scorer := truth.NewScorer(track)
	for _, pose := range r.poses {
		scorer.Add(pose)
	}
	return scorer.Score()
}

func with(flags ...string) []string { return slices.Concat(warehouseSetUp, flags) }

// rewrite copies the warehouse bag once for each shift of its recorded times. A topic in names is written under each name given there.
func rewrite(t *testing.T, names map[string]string, shifts ...time.Duration) string {
	path := filepath.Join(t.TempDir(), "copy.mcap")
	reader, writer := must(bag.Open(warehouse)), must(bag.Create(path))
	ids := map[*bag.Topic][]int{}
	for _, topic := range reader.Topics() {
		renamed, given := names[topic.Name]
		if !given {
			renamed = topic.Name
		}
		for _, name := range strings.Fields(renamed) {
			ids[topic] = append(ids[topic], writer.AddTopic(bag.Topic{Name: name, Type: topic.Type, Definition: topic.Definition}))
		}
	}
	for _, shift := range append([]time.Duration{0}, shifts...) {
		must(0, reader.Read(reader.Topics(), func(m bag.Message) error {
			for _, id := range ids[m.Topic] {
				must(0, writer.Write(id, m.Time.Add(shift), m.Data))
			}
			return nil
		}))
	}
	return must(path, writer.Commit())
}
