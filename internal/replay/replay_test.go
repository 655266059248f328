package replay

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"landmark_ekf/internal/bag"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/testenv"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

func TestDefaultSensorsTakeTheOnlyFittingTopic(t *testing.T) {
	renamed := rewrite(t, map[string]string{"/odom": "/wheels /ekf_odom /mocap", "/imu": "/imu/data", "/landmarks": "camera/tags"})
	got := must(tryPlay(renamed, Options{Reserved: []string{"/mocap"}}, with("-p", "sensors.imu.absolute_yaw:=false")...))
	if want := play(t, warehouse, with()...); !slices.Equal(got.poses, want.poses) {
		t.Error("the poses depend on the topics' names")
	}
	for _, text := range []string{"odom reads /wheels", "imu reads /imu/data", "landmarks reads camera/tags"} {
		if !got.said(text) {
			t.Errorf("no notice says %q: %v", text, got.Notices)
		}
	}
}

func TestTopicFaults(t *testing.T) {
	for _, c := range []struct {
		name  string
		names map[string]string
		flags []string
		want  string
		fatal bool
	}{
		{"two odometries", map[string]string{"/odom": "/a /b"}, nil, "-r odom:=/a or -r odom:=/b", true},
		{"two detectors", map[string]string{"/landmarks": "/a /b"}, nil, "-r landmarks:=/a or -r landmarks:=/b", true},
		{"two IMUs", map[string]string{"/imu": "/a /b"}, nil, "-r imu:=/a or -r imu:=/b", false},
		{"a map and no sightings", map[string]string{"/landmarks": ""}, nil, "landmarks reads /landmarks, but the bag has no messages there", false},
		{"a mistyped remap", nil, []string{"-r", "imu:=/imo"}, "imu reads /imo, but", false},
		{"a mistyped topic", nil, []string{"-p", "sensors.imu.topic:=/imo"}, "imu reads /imo, but", false},
		{"a wrong type", map[string]string{"/imu": "/odom", "/odom": "/wheels"}, nil, "sensor_msgs/Imu", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := rewrite(t, c.names)
			if _, err := tryPlay(path, Options{}, with(c.flags...)...); (err != nil) != c.fatal || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("error: %v", err)
			}
			if lenient := must(tryPlay(path, Options{Lenient: true}, with(c.flags...)...)); !lenient.said(c.want) {
				t.Errorf("no notice says %q: %v", c.want, lenient.Notices)
			} else if lenient.said("nothing has come") {
				t.Errorf("the fault is told twice: %v", lenient.Notices)
			}
		})
	}
}

func TestNothingToFuseListsTheTopics(t *testing.T) {
	_, err := tryPlay(rewrite(t, map[string]string{"/odom": "", "/imu": "", "/landmarks": ""}), Options{})
	if !errors.Is(err, ErrNothingToFuse) || !strings.Contains(err.Error(), "/ground_truth (geometry_msgs/msg/PoseStamped") {
		t.Error(err)
	}
}

// A replay that is causal publishes the same poses whatever follows them.
func TestACutBagGivesTheSameFirstPosesAndAWarning(t *testing.T) {
	whole, path := play(t, warehouse, with()...), rewrite(t, nil)
	must(0, os.Truncate(path, must(os.Stat(path)).Size()*2/3))
	cut := play(t, path, with()...)
	n := len(cut.poses) - 1
	if n < len(whole.poses)/4 || n >= len(whole.poses)-1 || !slices.Equal(cut.poses[:n], whole.poses[:n]) {
		t.Errorf("%d poses of %d, or other poses", n, len(whole.poses))
	}
	if !slices.ContainsFunc(cut.Notices, func(n node.Notice) bool { return n.Code == CodeDamage }) {
		t.Errorf("no notice of the damage: %v", cut.Notices)
	}
}

func TestMeasurementsAreCopies(t *testing.T) {
	measurements, playback, err := Measurements(warehouse, load(with()...).Setup, Options{})
	var odometry []*localization.Odometry
	for _, m := range must(measurements, err) {
		if reading, ok := m.Reading.(*localization.Odometry); ok {
			odometry = append(odometry, reading)
		}
	}
	if want := playback.Sources[0].Count; int64(len(odometry)) != want || *odometry[0] == *odometry[want/2] {
		t.Errorf("%d odometry readings of %d, or all the same", len(odometry), want)
	}
}

// The second pass is recorded ten years on with the same stamps: the node restarts, and no tick is spent on the silence.
func TestHindsightImprovesEachRunOfALoopingBag(t *testing.T) {
	track := must(truth.Read(filepath.Join(testenv.Root("bags", "warehouse"), "truth.csv")))
	path := rewrite(t, nil, 10*365*24*time.Hour)
	causal := play(t, path, with()...)
	smooth := must(tryPlay(path, Options{Revise: must(Hindsight(path, load(with()...).Setup, Options{}))}, with()...))
	runs := func(r run) [2]run {
		back := 1
		for back < len(r.poses) && r.poses[back].Stamp > r.poses[back-1].Stamp {
			back++
		}
		return [2]run{{poses: r.poses[:back]}, {poses: r.poses[back:]}}
	}
	for i := range 2 {
		before, after := runs(causal)[i].score(track), runs(smooth)[i].score(track)
		if after.Coverage < 0.9 || after.Position > 0.8*before.Position || after.Spread > 0.8*before.Spread {
			t.Errorf("run %d: causal %+v, smoothed %+v", i, before, after)
		}
	}
}

func TestAGarbledDefinitionIsBlamedOnTheDamage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "garbled.mcap")
	reader, writer := must(bag.Open(warehouse)), must(bag.Create(path))
	odometry := FindTopic(reader, "/odom")
	id := writer.AddTopic(bag.Topic{Name: odometry.Name, Type: odometry.Type, Definition: "\x02" + odometry.Definition})
	must(0, reader.Read([]*bag.Topic{odometry}, func(m bag.Message) error { return writer.Write(id, m.Time, m.Data) }))
	must(0, writer.Commit())
	if _, err := tryPlay(path, Options{}); !strings.Contains(fmt.Sprint(err), "set the sensor's definition") {
		t.Errorf("a sound bag: %v", err)
	}
	must(0, os.Truncate(path, must(os.Stat(path)).Size()-100))
	if _, err := tryPlay(path, Options{}); !strings.Contains(fmt.Sprint(err), "the bag is damaged") || strings.Contains(err.Error(), "definition") {
		t.Errorf("a damaged bag: %v", err)
	}
}
