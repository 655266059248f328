package msgs_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bluenviron/goroslib/v2/pkg/msgproc"
	"github.com/bluenviron/goroslib/v2/pkg/msgs/diagnostic_msgs"
	"github.com/bluenviron/goroslib/v2/pkg/msgs/geometry_msgs"
	"github.com/bluenviron/goroslib/v2/pkg/msgs/nav_msgs"
	"github.com/bluenviron/goroslib/v2/pkg/msgs/rosgraph_msgs"
	"github.com/bluenviron/goroslib/v2/pkg/msgs/sensor_msgs"
	"github.com/bluenviron/goroslib/v2/pkg/msgs/std_srvs"
	"github.com/bluenviron/goroslib/v2/pkg/msgs/tf2_msgs"
	"github.com/bluenviron/goroslib/v2/pkg/msgs/visualization_msgs"
	"github.com/bluenviron/goroslib/v2/pkg/serviceproc"

	"landmark_ekf/msgs"
)

// builtinNames lists the types that this package states for ROS 2.
func builtinNames(t testing.TB) []string {
	messages, _ := filepath.Glob("*/msg/*.msg")
	services, _ := filepath.Glob("*/srv/*.srv")
	if len(messages) == 0 || len(services) == 0 {
		t.Fatal("no definitions")
	}
	var names []string
	for _, path := range messages {
		names = append(names, strings.TrimSuffix(path, ".msg"))
	}
	for _, path := range services {
		names = append(names, strings.TrimSuffix(path, ".srv")+"_Request", strings.TrimSuffix(path, ".srv")+"_Response")
	}
	return names
}

func TestEveryBuiltinSurvivesItsOwnText(t *testing.T) {
	for _, name := range builtinNames(t) {
		for _, encoding := range encodings {
			layout := msgs.MustBuiltin(name, encoding)
			again, err := msgs.Parse(layout.WireName(), layout.Definition(), encoding)
			if err != nil || again.Definition() != layout.Definition() || again.MD5() != layout.MD5() {
				t.Errorf("%s in %v changed: %v", name, encoding, err)
			}
			if encoding == msgs.CDR && layout.WireName() != name {
				t.Errorf("%s is called %s", name, layout.WireName())
			}
		}
	}
}

func TestSumsAndTextsMatchGoroslib(t *testing.T) {
	for _, theirs := range []any{
		nav_msgs.Odometry{}, nav_msgs.Path{}, sensor_msgs.Imu{}, sensor_msgs.NavSatFix{}, tf2_msgs.TFMessage{},
		geometry_msgs.PoseWithCovarianceStamped{}, geometry_msgs.PoseArray{}, geometry_msgs.TwistStamped{},
		geometry_msgs.TwistWithCovarianceStamped{}, rosgraph_msgs.Clock{}, rosgraph_msgs.Log{}, visualization_msgs.MarkerArray{},
	} {
		name, _ := msgproc.Type(theirs)
		want, _ := msgproc.MD5(theirs)
		if got := msgs.MustBuiltin(name, msgs.ROS1).MD5(); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	want, _ := msgproc.MD5(diagnostic_msgs.DiagnosticArray{})
	if got := msgs.MustBuiltin("diagnostic_msgs/DiagnosticArray", msgs.ROS1).MD5(); got != want {
		t.Errorf("DiagnosticArray: got %s, want %s", got, want)
	}
	want, _ = serviceproc.MD5(std_srvs.Trigger{})
	request, response := msgs.MustBuiltin("std_srvs/Trigger_Request", msgs.ROS1), msgs.MustBuiltin("std_srvs/Trigger_Response", msgs.ROS1)
	if got := msgs.ServiceMD5(request, response); got != want {
		t.Errorf("Trigger: got %s, want %s", got, want)
	}
}

func TestDefinitionsAsPeopleWriteThem(t *testing.T) {
	const text = "\ufeff# a = comment\r\n\r\n  Header\theader#why\r\nint32 NONE = -1 # no = id\r\nstring URL=a#b\r\nstring<=9[<=2] names [\"a=b\"]\r\n" +
		"float64 w 1.0\r\nother/msg/Part[2] parts\r\n====\r\nMSG: other/msg/Part\r\nPiece piece\r\n====\r\nMSG: other/Piece\r\nchar c"
	layout := mustParse(t, text, msgs.CDR)
	if got := strings.Join(layout.Paths(), " "); got != "header.stamp header.frame_id names[] w parts[]" {
		t.Errorf("paths are %s", got)
	}
	want := "int32 NONE=-1\nstring URL=a#b\nstd_msgs/Header header\nstring<=9[<=2] names\nfloat64 w\nother/Part[2] parts\n="
	if got := layout.Definition(); !strings.HasPrefix(got, want) || !strings.HasSuffix(got, "MSG: other/Piece\nchar c\n") {
		t.Errorf("the text is\n%s", got)
	}
}

const sampleIDL = `================================================================================
IDL: test/msg/Root
// generated; do {not} edit
#include "test/msg/Part.idl"
module test { module msg {
  typedef double double__9[9];
  typedef test::msg::Part test__msg__Part;
  typedef test__msg__Part test__msg__Part__2[2];
  module Root_Constants { const string SIGN = "};"; const int8 NONE = -1; };
  @verbatim (language="comment", text="a \"quoted\" ) part;" "\n" "more")
  struct Root {
    std_msgs::msg::Header header;
    @default (value=1.0) @unit (value="m")
    double__9 covariance;
    sequence<test::msg::Part, 5> parts;  /* at most; five */
    test__msg__Part__2 pair;
    sequence<string<8>> names;
    unsigned long long count;
  };
}; };
================================================================================
IDL: test/msg/Part
module test { module msg { struct Part { boolean seen; octet level; float range; }; }; };
`

func TestIDLGivesTheLayoutOfItsMsg(t *testing.T) {
	want := mustParse(t, "std_msgs/Header header\nfloat64[9] covariance\nPart[] parts\nPart[2] pair\nstring[] names\nuint64 count\n"+
		"===\nMSG: test/Part\nbool seen\nbyte level\nfloat32 range", msgs.CDR).Definition()
	if got := mustParse(t, sampleIDL, msgs.CDR).Definition(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// chain defines types that each hold the next in the given lines.
func chain(length int, lines string) string {
	var text strings.Builder
	for i := range length {
		fmt.Fprintf(&text, "%s\n===\nMSG: test/T%d\n", strings.ReplaceAll(lines, "T", fmt.Sprint("T", i)), i)
	}
	return text.String() + "uint8 leaf"
}

func TestBadDefinitionsAreExplained(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"float64 x\nfloat64", `test/Root, line 2: "float64" is not a field`},
		{"\nfloat range", "line 2: no definition of test/float"},
		{"Part p\n===\nMSG: test/Part\n\nint32[0] x", "test/Part, line 2: the length of x"},
		{"Root again", "contains itself"},
		{"wstring name", "wstring is not supported"},
		{"a/../../b x", "is not a field"},
		{"module a { enum E { X }; };", "has no equal in a .msg file"},
		{chain(40, "T next"), "nested more than 32 deep"},
		{chain(30, "T left\nT right"), "more than 16384 fields"},
		{chain(5, "T[1000] many"), "fixed arrays hold more than"},
		{"bool " + strings.Repeat("x", 300), "a name is longer"},
		{strings.Repeat("#", msgs.MaxDefinitionBytes+1), "longer than"},
	} {
		if _, err := msgs.Parse("test/Root", c.text, msgs.CDR); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.text, err, c.want)
		}
	}
}

// BenchmarkLongDefinitions shows that parsing is linear in the text, also where it is made to make a search restart.
func BenchmarkLongDefinitions(b *testing.B) {
	for name, c := range map[string]struct{ start, repeated string }{
		"constants":   {"", "int32 A=1\n"},
		"sections":    {"", "===\nMSG: a/B\n"},
		"comments":    {"module a {", "/* #\n"},
		"annotations": {"module a {", "@a( @b "},
		"modules":     {"", "module a {"},
	} {
		for _, size := range []int{100_000, 1_000_000} {
			text := c.start + strings.Repeat(c.repeated, size/len(c.repeated))
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					_, _ = msgs.Parse("test/Root", text, msgs.CDR)
				}
			})
		}
	}
}

func writeFiles(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestTheInstallationOutranksTheBuiltins(t *testing.T) {
	dir := writeFiles(t, map[string]string{"share/visualization_msgs/msg/Marker.msg": "std_msgs/Header header\nint32 novel"})
	t.Setenv("AMENT_PREFIX_PATH", t.TempDir()+":"+dir)
	t.Setenv("ROS_PACKAGE_PATH", filepath.Join(dir, "share"))
	for _, encoding := range encodings {
		layout, err := msgs.Resolve("visualization_msgs/msg/MarkerArray", "", encoding)
		if err != nil || !strings.Contains(layout.Definition(), "int32 novel") {
			t.Errorf("%v: the installed Marker was not used: %v", encoding, err)
		}
		if _, err := msgs.Installed("absent/msg/Type", encoding); !errors.Is(err, msgs.ErrUnknownType) {
			t.Errorf("%v: got %v", encoding, err)
		}
	}
}

func TestAFileFindsItsNeighbours(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"mine/msg/Tags.msg": "Tag tag\nshared/Quality quality\nfar/Copy copy", "mine/msg/Tag.msg": "geometry_msgs/Point at", "shared/msg/Quality.msg": "float32 score",
		"mine/msg/Copy.msg": "bool ok",
	})
	layout, err := msgs.ParseFile(filepath.Join(dir, "mine/msg/Tags.msg"), "", msgs.CDR)
	if err != nil {
		t.Fatal(err)
	}
	if got := layout.Name + ": " + strings.Join(layout.Paths(), " "); got != "mine/Tags: tag.at.x tag.at.y tag.at.z quality.score copy.ok" {
		t.Error(got)
	}
	for _, path := range []string{filepath.Join(dir, "Absent.msg"), dir} {
		if _, err := msgs.ParseFile(path, "", msgs.CDR); err == nil || !strings.HasPrefix(err.Error(), path+": ") {
			t.Errorf("got %v", err)
		}
	}
}
