//go:build ros2

package ros2_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// value is rcl_interfaces/ParameterValue.
type value struct {
	Type    int       `json:"type"`
	Bool    bool      `json:"bool_value"`
	Integer int       `json:"integer_value"`
	Double  float64   `json:"double_value"`
	String  string    `json:"string_value"`
	Doubles []float64 `json:"double_array_value"`
}

type parameter struct {
	Name  string `json:"name"`
	Value value  `json:"value"`
}

type outcome struct {
	Successful bool
	Reason     string
}

const gate = "sensors.landmarks.gate"

func double(x float64) value { return value{Type: 3, Double: x} }

func (p *peer) expectValues(want ...parameter) {
	p.Helper()
	for _, w := range want {
		var got struct{ Values []value }
		p.call("get_parameters", "rcl_interfaces/srv/GetParameters", fields{"names": []string{w.Name}}, &got)
		if diff := cmp.Diff([]value{w.Value}, got.Values, cmpopts.EquateEmpty()); diff != "" {
			p.Errorf("%s (-want +got):\n%s", w.Name, diff)
		}
	}
}

func (p *peer) set(parameters ...parameter) []outcome {
	p.Helper()
	var answer struct{ Results []outcome }
	p.call("set_parameters", "rcl_interfaces/srv/SetParameters", fields{"parameters": parameters}, &answer)
	return answer.Results
}

func TestParametersAreListedAndDescribed(t *testing.T) {
	d := newDomain(t)
	d.startNode(d.robotArguments()...)
	p := d.startPeer()
	list := func(depth int, prefixes ...string) (names, groups []string) {
		var answer struct {
			Result struct{ Names, Prefixes []string }
		}
		p.call("list_parameters", "rcl_interfaces/srv/ListParameters", fields{"prefixes": prefixes, "depth": depth}, &answer)
		return answer.Result.Names, answer.Result.Prefixes
	}
	all, groups := list(0)
	if !slices.Contains(all, "use_sim_time") || !slices.Contains(all, gate) || !slices.Contains(groups, "sensors.imu") {
		t.Errorf("the list is %q in the groups %q", all, groups)
	}
	if top, _ := list(1); !slices.Contains(top, "use_sim_time") || slices.Contains(top, gate) {
		t.Errorf("the top level is %q", top)
	}
	if below, _ := list(1, "sensors.landmarks", "use_sim"); !slices.Contains(below, gate) || slices.Contains(below, "use_sim_time") {
		t.Errorf("below sensors.landmarks lie %q", below)
	}

	p.expectValues(
		parameter{"use_sim_time", value{Type: 1, Bool: true}},
		parameter{"map_frame", value{Type: 4, String: "map"}},
		parameter{"initial_pose", value{Type: 8, Doubles: []float64{1, 2, 0.3}}},
		parameter{"no_such_name", value{}})

	var types struct{ Types []int }
	p.call("get_parameter_types", "rcl_interfaces/srv/GetParameterTypes", fields{"names": all}, &types)
	var described struct {
		Descriptors []struct {
			Name, Description string
			Type              int
			ReadOnly          bool `json:"read_only"`
			Range             []struct {
				To float64 `json:"to_value"`
			} `json:"floating_point_range"`
		}
	}
	p.call("describe_parameters", "rcl_interfaces/srv/DescribeParameters", fields{"names": all}, &described)
	if len(described.Descriptors) != len(all) || len(types.Types) != len(all) {
		t.Fatalf("%d names have %d descriptors and %d types", len(all), len(described.Descriptors), len(types.Types))
	}
	for i, got := range described.Descriptors {
		if got.Name != all[i] || got.Description == "" || got.Type == 0 || got.Type != types.Types[i] ||
			got.Name == gate && (got.ReadOnly || len(got.Range) != 1 || got.Range[0].To != 1) ||
			got.Name == "map_frame" && !got.ReadOnly {
			t.Errorf("%s has type %d and is described as %+v", all[i], types.Types[i], got)
		}
	}
}

func TestOnlyLiveParametersChange(t *testing.T) {
	d := newDomain(t)
	d.startNode(d.robotArguments()...)
	p := d.startPeer()
	p.subscribe("/parameter_events", "rcl_interfaces/msg/ParameterEvent", "reliable")

	// Each pair is a change, and the words of its refusal.
	changes := []struct {
		parameter
		refusal string
	}{
		{parameter{gate, double(0.9)}, ""},
		{parameter{"map_sigma", value{Type: 2, Integer: 1}}, ""},
		{parameter{gate, double(7)}, "must be from"},
		{parameter{gate, value{Type: 4, String: "wide"}}, "a number"},
		{parameter{gate, value{Type: 5}}, "a number"},
		{parameter{"map_frame", value{Type: 4, String: "world"}}, "cannot change while running"},
		{parameter{"map_sigm", double(1)}, "map_sigma"},
	}
	var asked []parameter
	for _, c := range changes {
		asked = append(asked, c.parameter)
	}
	for i, got := range p.set(asked...) {
		if c := changes[i]; got.Successful != (c.refusal == "") || !strings.Contains(got.Reason, c.refusal) {
			t.Errorf("setting %+v gives %+v", c.parameter, got)
		}
	}
	var atomic struct{ Result outcome }
	p.call("set_parameters_atomically", "rcl_interfaces/srv/SetParametersAtomically",
		fields{"parameters": []parameter{{gate, double(0.8)}, {"map_sigma", double(-1)}}}, &atomic)
	if atomic.Result.Successful {
		t.Error("a set with one bad value was granted")
	}
	p.expectValues(parameter{gate, double(0.9)}, parameter{"map_sigma", double(1)}, parameter{"map_frame", value{Type: 4, String: "map"}})

	type event struct {
		Node    string
		Changed []parameter `json:"changed_parameters"`
	}
	first := await(p, "/parameter_events", func(e event) bool { return e.Node == p.node && len(e.Changed) > 0 }).Changed[0]
	if first.Name != gate || first.Value.Double != 0.9 {
		t.Errorf("the first change announced is %+v", first)
	}
}

func TestNoiseParameterReachesTheFilter(t *testing.T) {
	r := newDomain(t).trackingRobot("-p", "adaptive_noise:=false")
	r.sightings = ""
	r.drive(time.Second)
	before := r.lastPose().Pose.Covariance[0]
	if got := r.set(parameter{"sensors.odom.distance_noise", double(1)}); !got[0].Successful {
		t.Fatal(got[0].Reason)
	}
	r.drive(time.Second)
	// Half a metre at 1 m/√m adds 0.5 m², nearly all of it along x.
	if growth := r.lastPose().Pose.Covariance[0] - before; growth < 0.3 || growth > 0.7 {
		t.Errorf("the variance of x grew by %g m²", growth)
	}
}
