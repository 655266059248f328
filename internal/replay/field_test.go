package replay

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"landmark_ekf/internal/testenv"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
)

func TestFormatSamplesHaveNothingToFuse(t *testing.T) {
	counts := map[string]string{"talker": "20 messages", "split": "6074 messages", "events": "10 messages", "empty": "no messages", "metadata": " messages"}
	folders := must(filepath.Glob(testenv.Data(t, "formats", "*")))
	if len(folders) == 0 {
		t.Fatal("no samples")
	}
	for _, folder := range folders {
		name := filepath.Base(folder)
		want := counts[name[strings.LastIndexByte(name, '-')+1:]]
		if _, err := tryPlay(folder, Options{}); !errors.Is(err, ErrNothingToFuse) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func playField(t *testing.T, name, landmarks, start string) run {
	return play(t, testenv.Data(t, "field", name, "bag"), "-p", "landmark_map:="+testenv.Data(t, "field", name, landmarks), "-p", "initial_pose:="+start)
}

func (r run) usedShare() float64 {
	stats, all := r.Node.Stats()[2], 0
	for _, count := range stats.Verdicts {
		all += count
	}
	return float64(stats.Used) / float64(all)
}

func TestTurtleBotsUseMostSightings(t *testing.T) {
	for _, c := range [][3]string{
		{"tb3-tags-imu", "landmarks.yaml", "[0.03, 0.02, -0.04]"},
		{"tb3-tags-spikes", "landmarks.yaml", "[-0.11, 0.62, 0.06]"},
		{"tb3-gazebo", "landmarks.csv", "[-2, -0.5, 0]"},
	} {
		if r := playField(t, c[0], c[1], c[2]); !(r.usedShare() > 0.5) {
			t.Errorf("%s: %+v", c[0], r.Node.Stats()[2])
		}
	}
}

func TestGazeboRecoversFromAWrongStart(t *testing.T) {
	r := playField(t, "tb3-gazebo", "landmarks.csv", "[-1.7, -0.5, 0]")
	if score := r.score(must(truth.ReadTopic(r.Bag, FindTopic(r.Bag, "ground_truth")))); score.Coverage < 0.9 || score.Final > 0.05 {
		t.Errorf("%+v", score)
	}
}

func TestTheMisplacedTagIsNamed(t *testing.T) {
	r := playField(t, "tb3-tags-imu", "landmarks.yaml", "[0.03, 0.02, -0.04]")
	var summary strings.Builder
	r.Summarize(&summary, &Outcome{})
	if text := summary.String(); !strings.Contains(text, "Landmark 3 disagrees") || strings.Count(text, "disagrees with the map by") != 1 {
		t.Error(text)
	}
}

func TestPosesDoNotJump(t *testing.T) {
	for _, name := range []string{"tb3-odometry-reset", "tb3-dropouts"} {
		poses := play(t, testenv.Data(t, "field", name, "bag")).poses
		for i, pose := range poses[1:] {
			const topSpeed = 0.26 // m/s
			step, interval := poses[i].Pose.Between(pose.Pose), pose.Stamp.Sub(poses[i].Stamp).Seconds()
			allowed := 0.1 + topSpeed*interval
			if name == "tb3-odometry-reset" {
				allowed = 0.3
			}
			if interval <= 0 || math.Hypot(step.X, step.Y) > allowed {
				t.Errorf("%s: pose %d moves by %+v in %v s", name, i, step, interval)
			}
		}
	}
}

func TestHuskyNeedsOnlyItsMount(t *testing.T) {
	r := play(t, testenv.Data(t, "field", "husky-gps", "run.bag"), "-p", fmt.Sprintf("sensors.imu.mount:=[0, -0.3, 0.52, %v, 0, %v]", math.Pi/2, -math.Pi/2))
	for _, stats := range r.Node.Stats()[:2] {
		if stats.Messages == 0 || stats.Used < stats.Messages*9/10 {
			t.Errorf("%+v", stats)
		}
	}
}

// The wheels report 35.6 rad of turning and the gyro 4.8.
func TestJackalsHeadingFollowsTheGyro(t *testing.T) {
	var gyro float64
	var last localization.Time
	var options Options
	options.Measurement = func(m localization.Measurement) {
		if imu, ok := m.Reading.(*localization.IMU); ok {
			if last != 0 {
				gyro += imu.YawRate * m.Stamp.Sub(last).Seconds()
			}
			last = m.Stamp
		}
	}
	poses, turned := must(tryPlay(testenv.Data(t, "field", "jackal-skid", "run.bag"), options)).poses, 0.0
	for i := 1; i < len(poses); i++ {
		turned += kalman.WrapAngle(poses[i].Pose.Yaw - poses[i-1].Pose.Yaw)
	}
	if math.Abs(gyro) < 1 || math.Abs(turned-gyro) > 0.1*math.Abs(gyro) {
		t.Errorf("the pose turned %.2f rad, and the gyro %.2f", turned, gyro)
	}
}
