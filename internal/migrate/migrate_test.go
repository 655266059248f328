package migrate_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"landmark_ekf/internal/migrate"
	"landmark_ekf/internal/params"
)

// mask writes a _config that fuses the states at these places.
func mask(states ...int) string {
	words := strings.Fields(strings.Repeat("false ", 15))
	for _, state := range states {
		words[state] = "true"
	}
	return "[" + strings.Join(words, ", ") + "]"
}

var (
	wheels  = "odom0: wheels, odom0_config: " + mask(6, 11)
	compass = "imu0: ahrs, imu0_config: " + mask(5, 11)
	local   = wheels + ", " + compass + ", two_d_mode: true"
	global  = local + ", world_frame: map, odom1: odometry/gps, odom1_config: " + mask(0, 1)
	navsat  = "magnetic_declination_radians: 0.125, yaw_offset: 0.5"
)

func convert(t *testing.T, texts ...string) (*migrate.Result, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	var files []string
	for i, text := range texts {
		files = append(files, fmt.Sprintf("%d.yaml", i))
		if err := os.WriteFile(files[i], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return migrate.Convert(files)
}

// imported returns the report, and the parameters that differ from their defaults once the new file is loaded.
func imported(t *testing.T, texts ...string) (changed map[string]string, report string) {
	t.Helper()
	result, err := convert(t, texts...)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := result.Write(&text); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("robot.yaml", []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	set, err := params.Load(params.Arguments{Sources: []params.Source{{File: "robot.yaml"}}, Offline: true})
	if err != nil || len(set.Warnings) > 0 {
		t.Fatalf("%v, %+v in\n%s", err, set, &text)
	}
	changed = map[string]string{}
	for _, p := range set.List() {
		if p.Value.Double = math.Round(p.Value.Double*1e6) / 1e6; p.IsChanged() {
			changed[p.Name] = p.Value.YAML()
		}
	}
	for _, s := range set.Setup.Sensors {
		if s.Name != s.Kind.DefaultSensor() {
			changed["sensors."+s.Name+".kind"] = string(s.Kind)
		}
	}
	return changed, result.Report()
}

func section(node, keys string) string { return node + ": {ros__parameters: {" + keys + "}}\n" }

func TestEveryLayoutOfTwoFiltersGivesTheSameSetup(t *testing.T) {
	want := map[string]string{
		"publish_odom_tf": "true", "sensors.odom.topic": "wheels", "sensors.gps.kind": "gnss", "sensors.gps.topic": "gps/fix",
		"sensors.imu.topic": "ahrs", "sensors.imu.absolute_yaw": "true", "sensors.imu.yaw_offset": "0.625",
	}
	for name, files := range map[string][]string{
		"ROS 2":           {section("near", local) + section("far", global) + section("navsat", navsat)},
		"ROS 2, by files": {section("navsat", navsat), section("/**/far", global), section("/r1/near", local)},
		"ROS 1":           {"near: {" + local + "}\nfar: {" + global + "}\nnavsat: {" + navsat + "}"},
		"ROS 1, by files": {"{" + wheels + "}", "{" + compass + "}", "{" + global + "}", "{" + navsat + "}"},
	} {
		if got, _ := imported(t, files...); !cmp.Equal(want, got) {
			t.Errorf("%s: %s", name, cmp.Diff(want, got))
		}
	}
}

func TestWhatEachKeyBecomes(t *testing.T) {
	const inMap = "world_frame: map, "
	for _, c := range []struct{ text, name, want string }{
		{section("f", wheels), "sensors.imu.enabled", "false"},
		{section("f", wheels+", publish_tf: false"), "publish_odom_tf", ""},
		{section("f", inMap+wheels+", publish_tf: false"), "publish_map_tf", "false"},
		{section("f", wheels+", tf_prefix: r1, base_link_frame: /chassis"), "base_frame", "r1/chassis"},
		{section("f", compass+", imu0_differential: true"), "sensors.imu.absolute_yaw", ""},
		{section("f", wheels+", kappa: 0"), "filter_type", "ukf"},
		{section("f", wheels+", history_length: 600"), "history", "60.0"},
		{section("f", wheels) + section("/**", "use_sim_time: true"), "use_sim_time", "true"},
		{section("f", inMap+wheels+", transform_time_offset: 0.5"), "transform_tolerance", "0.5"},
		{section("f", inMap+wheels+", initial_state: [1, 2, 3, 0, 0, 0.5, 0, 0, 0, 0, 0, 0, 0, 0, 0]"), "initial_pose", "[1.0, 2.0, 0.5]"},
		{section("f", inMap+wheels+", pose0: amcl_pose, pose0_config: "+mask(0, 1, 5)), "sensors.pose0.kind", "pose"},
		{section("f", inMap+wheels+", odom1: mocap, odom1_config: "+mask(0, 1)), "sensors.odom1.kind", "pose"},
		{section("f", wheels+", odom1: visual, odom1_config: "+mask(0, 1)), "sensors.odom1.kind", "odometry"},
		{section("f", wheels+", twist0: flow, twist0_config: "+mask(6)), "sensors.twist0.kind", "odometry"},
		{section("f", global) + section("n", navsat+", datum: [50, 8, 0.25]"), "sensors.gps.datum", ""},
		{section("f", global) + section("n", navsat+", datum: [50, 8, 0.25], wait_for_datum: true"), "sensors.gps.datum", "[50.0, 8.0]"},
		{section("f", global) + section("n", navsat+", datum: [50, 8, 0.25], wait_for_datum: true"), "sensors.gps.datum_yaw", "0.875"},
		{section("f", global) + section("n", navsat+", datum: [50, 8, 0.25], wait_for_datum: true"), "sensors.imu.yaw_offset", "-0.25"},
	} {
		if got, _ := imported(t, c.text); got[c.name] != c.want {
			t.Errorf("%s gives %v, want %s: %q", c.text, got, c.name, c.want)
		}
	}
}

func TestTheReportSaysWhatWasLeftOutAndWhy(t *testing.T) {
	got, report := imported(t,
		section("near", wheels+", frequency: 20, pose0: vo, pose0_differential: true, pose0_config: "+mask(0, 1)+", odom_frame: $(arg frame), \"a\\nhistory: 9\": 1")+
			section("far", "world_frame: map, odom0: odometry/filtered, odom0_config: "+mask(6))+section("amcl", "alpha1: 0.2"))
	for _, want := range []string{
		"frequency\n    each odometry message", "pose0, pose0_differential, pose0_config\n    a pose that is differential",
		"odom_frame\n    it is filled in by a launch file", "the output of the other filter", "amcl\n    neither a filter", "two_d_mode was off",
	} {
		if !strings.Contains(report, want) {
			t.Errorf("the report lacks %q:\n%s", want, report)
		}
	}
	if len(got) != 3 { // a key's line break must not end its comment
		t.Errorf("got %v", got)
	}
}

func TestMistakesNameTheirPlaceAndRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"odom0: a\nodom0_config: [true, true]":        "0.yaml:2: odom0_config needs 15 entries, not 2",
		"odom0: a\nodom0_config: [true, maybe]":       "0.yaml:2: odom0_config must be a list of true and false",
		"```yaml\nodom0: a\n```":                      "0.yaml:1: the ``` of Markdown",
		"odom0: a\nworld_frame: earth":                "0.yaml:2: world_frame is \"earth\", but must be",
		"odom0: a b\nodom0_config: " + mask(6):        "0.yaml:1: the topic of sensor odom",
		"odom0: a\nodom0_config: " + mask(2):          "no input fuses",
		section("a", wheels) + section("b", wheels):   "0.yaml:2: b does the same job as a",
		section("ekf_node", "landmark_map: tags.csv"): "0.yaml: no filter of robot_localization",
	} {
		if _, err := convert(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
