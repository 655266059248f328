package params_test

import (
	"strings"
	"testing"

	"landmark_ekf/internal/params"
)

func TestNamesResolveAsInROS2(t *testing.T) {
	args, forRCL, err := params.ParseROS2(strings.Fields("--ros-args -r __node:=loc -p history:=2 --log-level loc:=debug -- --ros-args --remap __ns:=/r1 " +
		"-r other:odom:=/no -r loc:odom:=wheel/odom -r odom:=/second -r /tf:=tf -r rostopic://~/path:=/{node}_path imu:=/data"))
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(forRCL, " "); !strings.HasPrefix(got, "--ros-args -r __node:=loc --log-level loc:=debug -r __ns:=/r1 -r other") {
		t.Errorf("rcl gets %s", got)
	}
	names, err := args.Names()
	if err != nil {
		t.Fatal(err)
	}
	for topic, want := range map[string]string{
		"odom": "/r1/wheel/odom", "/r1/odom": "/r1/wheel/odom", "/odom": "/odom", "/tf": "/r1/tf", "imu": "/data",
		"~/markers": "/r1/loc/markers", "~/path": "/loc_path", "landmarks": "/r1/landmarks",
	} {
		if got := names.Resolve(topic); got != want {
			t.Errorf("%s resolves to %s, want %s", topic, got, want)
		}
	}
}

func TestMalformedArgumentsAreRefused(t *testing.T) {
	for line, want := range map[string]string{
		"-p history=2":     "a parameter is name:=value",
		"-r odom":          "a remap is from:=to",
		"-r odom:=":        "a remap is from:=to",
		"-r __node:=/a/b":  "a namespace goes in __ns",
		"-r __ns:=/robot-": "the namespace",
		"--params-file":    "needs a value",
	} {
		if _, _, err := params.ParseROS2(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}
