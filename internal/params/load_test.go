package params_test

import (
	stdcmp "cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/params"
	"landmark_ekf/localization"
)

const section = "ekf_node:\n  ros__parameters:\n"

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// load reads text as p.yaml in a fresh working folder, followed by more of a live node's command line.
func load(t *testing.T, text string, flags ...string) (*params.Set, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, "p.yaml", text)
	return loadFlags(append([]string{"--ros-args", "--params-file", "p.yaml"}, flags...)...)
}

func loadFlags(flags ...string) (*params.Set, error) {
	args, _, err := params.ParseROS2(flags)
	if err != nil {
		return nil, err
	}
	return params.Load(args)
}

func mustLoad(t *testing.T, text string, flags ...string) *params.Set {
	t.Helper()
	set, err := load(t, text, flags...)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return set
}

var sameSetup = []string{
	section + "    history: 2.0\n    initial_pose: [0.0, 0.5, 0.0]\n    sensors:\n      imu:\n        enabled: false\n",
	section + "    history: 2\n    initial_pose: [0, 0.5, 0]\n    sensors.imu.enabled: False\n    sensors:\n",
	"/**:\n  ros__parameters:\n    history: '2'\n    initial_pose: !!python/tuple\n    - 0\n    - .5\n    - 0\n    sensors.imu: {enabled: off}\n",
	"history: 2e0\ninitial_pose: '[0, 0.5, 0]'\nsensors: {imu: {enabled: no}}\n",
	"\ufeff---\r\n/ekf_node:\r\n  ros__parameters: {history: 2, initial_pose: [0, 0.5, 0], sensors.imu.enabled: false}\r\n",
	"amcl:\n  ros__parameters: &shared {history: 2, initial_pose: [9, 9, 0]}\n" + section +
		"    <<: *shared\n    initial_pose: [0, 0.5, 0]\n    sensors.imu.enabled: false\n    qos_overrides./tf.publisher.depth: 5\n",
}

func TestEverySpellingGivesTheSameSetup(t *testing.T) {
	want := node.DefaultSetup()
	want.Estimator.History, want.Estimator.InitialPose = 2, &localization.Pose{Y: 0.5}
	want.Sensors = []node.Sensor{want.Sensors[0], want.Sensors[2]}
	check := func(how string, set *params.Set) {
		if diff := cmp.Diff(want, set.Setup); diff != "" || len(set.Warnings) > 0 {
			t.Errorf("%s\n%s%v", how, diff, set.Warnings)
		}
	}
	for _, text := range sameSetup {
		check(text, mustLoad(t, text))
	}
	check("-p", mustLoad(t, "history: 1", "-p", "ekf_node:history:=2", "--param", "initial_pose:=[0,0.5,0]", "--param=sensors:={imu: {enabled: false}}"))

	args, err := params.ParseROS1([]string{"_sensors/imu/enabled:=false", "_history:=2", "__log:=/tmp/a b.log"})
	args.Private = map[string]any{"history": 9, "initial_pose": []any{0, 0.5, 0}}
	set, loadErr := params.Load(args)
	if err != nil || loadErr != nil {
		t.Fatal(err, loadErr)
	}
	check("ROS 1", set)
}

func TestSectionsMatchAsInROS2(t *testing.T) {
	for heading, applies := range map[string]bool{
		"/**:": true, "/*/*/ekf_node:": true, "/**/ekf_node:": true, "/a/**:": true, "/a/b/ekf_node:": true, "a/b/*:": true,
		"a:\n b:\n  ekf_node:": true, "ekf_node:": true,
		"/ekf_node:": false, "/*/ekf_node:": false, "/*:": false, "/a/ekf_node:": false, "ekf_filter_node:": false,
	} {
		set := mustLoad(t, heading+"\n   ros__parameters: {history: 2}\n", "-r", "__ns:=/a/b")
		warned := len(set.Warnings) == 1 && strings.Contains(set.Warnings[0], "p.yaml: NO PARAMETERS LOADED: this node is /a/b/ekf_node")
		if got := set.Setup.Estimator.History == 2; got != applies || warned == applies {
			t.Errorf("%q: applied %v, warnings %v", heading, got, set.Warnings)
		}
	}
	set := mustLoad(t, "/a/ekf_node: {ros__parameters: {history: 2}}\nekf_node: {ros__parameters: {history: 3}}", "-r", "__ns:=/a")
	if set.Setup.Estimator.History != 2 {
		t.Error("the bare name overrode the full one")
	}
}

func TestOfflineTakesTheFilesNamespace(t *testing.T) {
	mustLoad(t, "/robot1/ekf_node: {ros__parameters: {history: 2}}")
	args := params.Arguments{Sources: []params.Source{{File: "p.yaml"}}, Offline: true}
	set, err := params.Load(args)
	if err != nil || set.Setup.Estimator.History != 2 || set.Names.Resolve("odom") != "/robot1/odom" {
		t.Errorf("got %+v, %v", set, err)
	}
	args.Remaps = []string{"__ns:=/robot2"}
	if _, err := params.Load(args); err == nil || !strings.Contains(err.Error(), "NO PARAMETERS LOADED") {
		t.Errorf("got %v", err)
	}
}

func TestLaterSourcesWinAndPathsFollowTheirFile(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "config/a.yaml", section+"    landmark_map: ../maps/m.csv\n    history: 2\n    map_frame: a\n")
	write(t, "b.yaml", section+"    history: 3\n")
	write(t, "maps/m.csv", "id,x,y\n1,2,3\n")
	set, err := loadFlags("-p", "history:=9", "--params-file", "config/a.yaml", "--params-file", "b.yaml", "-p", "map_frame:=007")
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(set.Setup.Estimator.History, " ", set.Setup.Node.MapFrame, set.Setup.Estimator.Map.Landmarks(),
		[]string{set.Where("history"), set.Where("map_frame"), set.Where("landmark_map"), set.Where("filter_type")}, set.Warnings)
	want := "3 007[{1 2 3 0 0 0 false}] [b.yaml:3 -p map_frame config/a.yaml:3 default] [-p history is overridden by b.yaml:3, which comes later on the command line]"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSensors(t *testing.T) {
	set := mustLoad(t, section+`    sensors:
      wheels: {kind: odometry, topic: /odom}
      imu: {kind: IMU, topic: imu}
      landmarks: {gate: 0.9}
      gnss: {topic: fix}
      spare: {kind: pose, enabled: false}
`)
	var got []string
	for _, s := range set.Setup.Sensors {
		got = append(got, fmt.Sprintf("%s %s %s %v", s.Name, s.Kind, s.Topic, s.Default))
	}
	want := []string{"imu imu imu true", "landmarks landmarks landmarks false", "wheels odometry /odom false", "gnss gnss fix false"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if mustLoad(t, "", "-r", "odom:=wheel").Setup.Sensors[0].Default {
		t.Error("a remapped sensor may stay silent unreported")
	}
}

func TestKeysForOtherNodesOnlyWarn(t *testing.T) {
	const all = "/**:\n  ros__parameters:\n"
	for _, c := range []struct{ text, flag, want string }{
		{text: all + "    robot_radius: 0.2\n", want: `p.yaml:3: "robot_radius" is ignored`},
		{text: all + "    max_range: .inf\n", want: `p.yaml:3: "max_range" is ignored`},
		{text: all + "    initial_pos: [0, 0, 0]\n", want: "the nearest parameter of this one is initial_pose"},
		{text: all + "    sensors: [lidar]\n", want: "p.yaml:3: sensors must hold"},
		{text: all + "    odom0: wheel\n", want: "ekf_node import p.yaml"},
		{text: "ekf_filter_node:\n  ros__parameters: {odom0: wheel}\n", want: "ekf_node import p.yaml"},
		{text: section + "    history: 2\namcl:\n  ros__parameters:\n    a: 1\n    a: 2\n", want: "p.yaml:7: a is also set on line 6"},
		{text: "history: 2", flag: "robot_name:=r1", want: `-p robot_name: "robot_name" is ignored`},
		{text: "history: 2", flag: "max_range:=12", want: `-p max_range: "max_range" is ignored`},
	} {
		set := mustLoad(t, c.text, "-p", stdcmp.Or(c.flag, "map_frame:=map"))
		if len(set.Warnings) != 1 || !strings.Contains(set.Warnings[0], c.want) {
			t.Errorf("got %q, want %q", set.Warnings, c.want)
		}
	}
}

func TestAnUnknownFlagForThisNodeAloneIsAnError(t *testing.T) {
	_, named := loadFlags("-p", "ekf_node:robot_name:=r1")
	_, offline := params.Load(params.Arguments{Sources: []params.Source{{Assignment: "robot_name:=r1"}}, Offline: true})
	for _, err := range []error{named, offline} {
		if err == nil || !strings.Contains(err.Error(), "unknown parameter") {
			t.Errorf("got %v", err)
		}
	}
}

func TestNumbersAreReadAsRCLReadsThem(t *testing.T) {
	setup := mustLoad(t, "{history: 0x10, max_rate: .inf, sensors.landmarks.max_range: .Inf}").Setup
	if setup.Estimator.History != 16 || setup.Node.MaxRate != 1e5 || setup.Sensors[2].Adapter.MaxRange != 1e5 {
		t.Errorf("got %+v", setup)
	}
}

func TestAnEmptyFileWarns(t *testing.T) {
	if set := mustLoad(t, "# nothing\n"); len(set.Warnings) != 1 || !strings.Contains(set.Warnings[0], "the file sets none") {
		t.Errorf("got %v", set.Warnings)
	}
}

func aliasBomb() string {
	text := "a0: &a0 {x: 1, y: 1}\n"
	for i := range 60 {
		text += fmt.Sprintf("a%d: &a%[1]d {x: *a%d, y: *a%[2]d}\n", i+1, i)
	}
	return text
}

func TestMistakesNameTheirPlaceAndRemedy(t *testing.T) {
	for text, want := range map[string]string{
		section + "    landmark_mpa: m.csv\n":                    `p.yaml:3: unknown parameter "landmark_mpa"; did you mean landmark_map?`,
		"/**:\n  ros__parameters:\n    landmarks_map: m.csv\n":   "did you mean landmark_map?",
		section + "    frequency: 30\n    imu0: imu\n":           "p.yaml:4: these are parameters of robot_localization; to convert them, run: ekf_node import p.yaml",
		"ekf_se_odom:\n  odom0: wheel\n":                         "ekf_node import p.yaml",
		section + "    history: .inf\n":                          "history must be from 0.1 to 60 s, not +Inf",
		section + "    sensors.imu.mount: [0, 0, -.inf]\n":       "mount must be finite",
		section + "    sensors:\n      imu:\n        topik: a\n": `p.yaml:5: unknown parameter "sensors.imu.topik"; did you mean sensors.imu.topic?`,
		section + "    sensors.odom.history: 2\n":                "did you mean history?",
		section + "    absolute_yaw: true\n":                     "did you mean sensors.imu.absolute_yaw?",
		section + "    sensors.odometry.topic: a\n":              "p.yaml:3: the sensor odometry needs a kind",
		section + "    sensors.a.kind: lidar\n":                  `p.yaml:3: sensor a has the kind "lidar"`,
		section + "    sensors.imu: false\n":                     "p.yaml:3: sensors.imu must hold name: value pairs",
		section + "    sensors: [odom]\n":                        "p.yaml:3: sensors must hold name: value pairs",
		section + "    sensors.imu.topic: ''\n":                  "p.yaml:3: the topic of sensor imu",
		section + "    sensors.imu.mount: [0, 0, 0, 90, 0, 0]\n": "give it in radians",
		section + "    history: 1,5\n":                           `p.yaml:3: history must be a number, not "1,5"`,
		section + "    history: .nan\n":                          "history must be a number",
		section + "    history:\n":                               "history must be a number, not empty",
		section + "    history: 600\n":                           "history must be from 0.1 to 60 s, not 600",
		section + "    history: 1\n    history: 2\n":             "p.yaml:4: history is also set on line 3",
		section + "    filter_type: pf\n":                        `filter_type must be ekf or ukf, not "pf"`,
		section + "    use_sim_time: maybe\n":                    "must be true or false",
		section + "    initial_pose: [1, 2]\n":                   "initial_pose needs 3 entries, not 2",
		section + "    initial_pose: 1 2 3\n":                    "in square brackets",
		section + "    initial_pose: {x: 1}\n":                   "initial_pose must be a list of numbers, not a mapping",
		section + "    initial_pose: [1, 2, 90]\n":               "p.yaml:3: the yaw of initial_pose is 90",
		section + "    landmark_map: none.csv\n":                 "none.csv: file does not exist (landmark_map is set by p.yaml:3)",
		section + "\thistory: 2\n":                               "p.yaml:3: this line is indented with a tab",
		section + "  history: 2\n":                               "not indented below it",
		"ekf_node:\n  history: 2\n":                              "p.yaml:2: the line ros__parameters: is missing under ekf_node:",
		"ekf_node:\n  ros_parameters:\n    history: 2\n":         `p.yaml:2: "ros_parameters" must be spelled ros__parameters`,
		"ros__parameters:\n  history: 2\n":                       "must stand directly under a node's name",
		"ekf:\n  ros__parameters:\n    landmark_map: m.csv\n":    "p.yaml: NO PARAMETERS LOADED: this node is /ekf_node, but they are for ekf",
		"id,x,y\n":                 "p.yaml:1: a parameter file starts with ekf_node:",
		"a: &a {b: *a}":            "within its own anchor",
		aliasBomb():                "beyond the limits",
		strings.Repeat("#", 5<<20): "limit of 4 MB",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", text, err, want)
		}
	}
}

// FuzzFile also checks that whatever loads is written as a file that loads the same.
func FuzzFile(f *testing.F) {
	for _, text := range sameSetup {
		f.Add(text)
	}
	f.Add(section + "    sensors: {cam: {kind: landmarks, topic: '~/a', mount: [1, 2, 3], fields: {id: 'a#b'}}}\n")
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "landmark_map") || strings.Contains(text, "definition") {
			return // they would open files outside the folder
		}
		path := filepath.Join(folder, "p.yaml")
		write(t, path, text)
		if set, err := loadFlags("--params-file", path); err == nil {
			checkWrittenFile(t, set, path, params.File{})
		} else if !strings.HasPrefix(err.Error(), path) {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
