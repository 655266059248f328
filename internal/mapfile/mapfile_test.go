package mapfile

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"landmark_ekf/localization"
)

type sample struct{ name, text string }

var sameMap = []sample{
	{"m.csv", "id,x,y,z\n7,1.5,-2,0\ndoor,3,4,0.25\n"},
	{"m.txt", "Y;X;Tag ID;Z [mm];sigma\n-2;1,5;007;;\n4;3;door;250;\n"},
	{"m.yaml", "- {id: 7, x: 1.5, y: -2}\n- {id: door, x: 3, y: 4, z: 0.25, size: 0.1}\n"},
	{"m.YML", "frame: map\nlandmarks:\n  - id: '7.0'\n    x: '1.5'\n    y: -2\n  - name: door\n    X: 3\n    Y: 4\n    Z: .25\n"},
	{"m.yaml", "landmarks:\n  id: [0x7, door]\n  x: [1.5 ,3]\n  y: [-2,4]\n  z: [0, 0.25]# metres\n"},
	{"m.yaml", "/**:\n  ros__parameters:\n    landmarks: {id: [7, door], x: [1.5, 3], y: !!python/tuple [-2, 4], z: [0, 0.25]}\n"},
	{"m.yaml", "- &first {id: 7, x: 1.5, y: -2, z: 0}\n---\n- {<<: {x: 3, y: 9}, id: door, y: 4, z: 0.25}\n"},
	{"m.json", `{"landmarks": [{"id": 7, "x": 1.5, "y": -2}, {"id": "door", "x": 3, "y": 4, "z": 0.25}]}`},
}

func TestEveryFormGivesTheSameMap(t *testing.T) {
	want := []localization.Landmark{{ID: "7", X: 1.5, Y: -2}, {ID: "door", X: 3, Y: 4, Z: 0.25}}
	for _, s := range sameMap {
		got, err := parse(strings.NewReader(s.text), s.name, flatEarth)
		if err != nil {
			t.Errorf("%q: %v", s.text, err)
		} else if diff := cmp.Diff(want, got.landmarks); diff != "" {
			t.Errorf("%q: %s", s.text, diff)
		}
	}
}

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	for s, want := range map[sample]string{
		{"m.csv", "id,x,y\n"}:                                       "m.csv: the map has no landmarks",
		{"m.csv", "id,x,y\n1,2,3\nTotal,2,3\n"}:                     "m.csv:3: the row Total looks like a spreadsheet's summary",
		{"m.csv", "1,2,3\n"}:                                        "add this line above it:\nid,x,y",
		{"m.csv", "id,x,y\n1,0,0\n2,0,1\n01,5,5\n"}:                 `m.csv:4: duplicate id "1", first used on line 2`,
		{"m.csv", "id,x,y\n,0,0\n"}:                                 "m.csv:2: id is missing",
		{"m.csv", "id,x,y\n1.23457E+11,0,0\n"}:                      "rounded by a spreadsheet",
		{"m.csv", "id,x,y\nT\xfcr,0,0\n"}:                           "save the file as UTF-8",
		{"m.csv", "id,x,y\n1,1e30,0\n"}:                             "m.csv:2: x is 1e+30, beyond the limit",
		{"m.csv", "id,x,y,sigma\n1,0,0,-1\n"}:                       "cannot be negative",
		{"m.csv", "id,x,y\n" + strings.Repeat("a", 300) + ",0,0\n"}: "limit of 256 bytes",
		{"m.yaml", "landmarks:\n id: [1, 2]\n x: [0]\n y: [0]\n"}:   "m.yaml:2: the lists differ in length: id has 2, x has 1, y has 1",
		{"m.yaml", "- {id: 1, x: 0}\n"}:                             "m.yaml:1: y is missing",
		{"m.yaml", "- {id: 1, x: 1,5, y: 2}\n"}:                     "write decimals with a point",
		{"m.yaml", "- {id: 1, x:1, y: 2}\n"}:                        "needs a space after its colon",
		{"m.yaml", "- id: 1\n  x: .nan\n  y: 0\n"}:                  `m.yaml:2: x is ".nan", which is not a number`,
		{"m.yaml", "- id: 1\n  x: 0\n  y: 0\n  id: 2\n"}:            "m.yaml:4: the key id appears twice",
		{"m.yaml", "landmarks:\n\t- {id: 1, x: 0, y: 0}\n"}:         "m.yaml:2: this line is indented with a tab",
		{"m.yaml", "id,x,y\n1,0,0\n"}:                               "must end in .csv",
		{"m.yaml", "- &a {<<: *a, id: 1}\n"}:                        "within its own anchor",
		{"m.yaml", "image: grid.pgm\nresolution: 0.05\n"}:           "id is missing; a map is a list of",
		{"m.yaml", strings.Repeat("[", 100_000)}:                    "not valid YAML",
		{"m.yaml", strings.Repeat("#", maxYAMLBytes+1)}:             "limit of 16 MB",
	} {
		if _, err := parse(strings.NewReader(s.text), s.name, flatEarth); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %q", s.text, err, want)
		}
	}
}

func TestYawInEveryForm(t *testing.T) {
	want := []localization.Landmark{{ID: "1", Yaw: -math.Pi / 2, HasYaw: true}, {ID: "2", HasYaw: true}, {ID: "3"}}
	for _, s := range []sample{
		{"m.csv", "id,x,y,yaw\n1,0,0,-1.5707963\n2,0,0,0\n3,0,0,\n"},
		{"m.csv", "ID;Yaw [°];X;Y\n1;-90,0;0;0\n2;0;0;0\n3;;0;0\n"},
		{"m.csv", "id,x,y,yaw（deg）\n1,0,0,-90\n2,0,0,0\n3,0,0,\n"},
		{"m.json", "// tags\n" + `{"id": [1, 2, 3], "x": [0, 0, 0], "y": [0, 0, 0], "yaw°": [-90, 0, null]}`},
		{"m.yaml", "- {id: 1, x: 0, y: 0, Yaw (deg): -90}\n- {id: 2, x: 0, y: 0, yaw: 0}\n- {id: 3, x: 0, y: 0, yaw_sigma: 1}\n"},
		{"m.json", `{"id": [1, 2, 3], "x": [0, 0, 0], "y": [0, 0, 0], "yaw_deg": [-90, 0, null]}`},
	} {
		got, err := parse(strings.NewReader(s.text), s.name, flatEarth)
		if err != nil || got.yawFault != nil {
			t.Errorf("%q: %v, %+v", s.text, err, got)
		} else if diff := cmp.Diff(want, got.landmarks, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
			t.Errorf("%q: %s", s.text, diff)
		}
	}
}

func TestAnUnreadableYawIsNamedAndNotUsed(t *testing.T) {
	t.Chdir(t.TempDir())
	for s, want := range map[sample]string{
		{"m.csv", "id,x,y,yaw\n1,0,0,1\n2,0,0,north\n"}:                                `m.csv:3: yaw is "north"`,
		{"m.csv", "id,x,y,yaw\n1,0,0,1\n2,0,0,90\n"}:                                   "m.csv:3: yaw is more than a whole turn; give it in radians, or name it yaw (deg)",
		{"m.csv", "id,x,y,yaw (gon)\n1,0,0,1\n"}:                                       `m.csv: line 1: the unit of column "yaw (gon)"`,
		{"m.csv", "id,x,y,yaw,yaw_deg\n1,0,0,1,57\n"}:                                  "two columns are named yaw",
		{"m.yaml", "- {id: 1, x: 0, y: 0, yaw: 1}\n- {id: 2, x: 0, y: 0, yaw: [1]}\n"}: "m.yaml:2: yaw is a list",
		{"m.yaml", "{id: [1], x: [0], y: [0], yaw: 1}"}:                                "m.yaml:1: yaw is not a list",
	} {
		if err := os.WriteFile(s.name, []byte(s.text), 0o644); err != nil {
			t.Fatal(err)
		}
		got, warnings, err := Load(s.name, nil)
		if err != nil || got.Landmarks()[0] != (localization.Landmark{ID: "1"}) || !strings.Contains(strings.Join(warnings, ""), want) {
			t.Errorf("%q: got %v and %q, want %q", s.text, err, warnings, want)
		}
	}
}

func TestWhereNamesALandmarksLine(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("m.csv", []byte("id,x,y\n\n07,0,0\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	if got := Where("m.csv", "7") + " " + Where("m.csv", "8"); got != "m.csv:3 m.csv" {
		t.Errorf("got %s", got)
	}
}

func TestWholeNumbersAreSpelledInPlainDecimal(t *testing.T) {
	for text, want := range map[string]string{
		"\t7": "7", "007": "7", "+7": "7", "7.00": "7", "-07": "-7", "-0": "0", "0.0": "0", "100": "100", "0x1A": "26",
		"1.200000000000000000e+01": "12", "18446744073709551616": "18446744073709551616",
		"7.5": "7.5", "1E5": "1E5", "7a": "7a", "-": "-", "0xZ": "0xZ", "tag36h11:07": "tag36h11:07",
	} {
		if got := ID(text); got != want {
			t.Errorf("ID(%q) = %q, want %q", text, got, want)
		}
	}
}

var writers = map[string]func(io.Writer, []localization.Landmark) error{"m.csv": WriteCSV, "m.yaml": WriteYAML}

func roundTrip(t *testing.T, landmarks []localization.Landmark) {
	t.Helper()
	for name, write := range writers {
		var text bytes.Buffer
		if err := write(&text, landmarks); err != nil {
			t.Fatal(err)
		}
		got, err := parse(bytes.NewReader(text.Bytes()), name, flatEarth)
		if err != nil {
			t.Fatalf("%v in\n%s", err, &text)
		}
		if diff := cmp.Diff(landmarks, got.landmarks, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestWrittenMapsReadBack(t *testing.T) {
	var landmarks []localization.Landmark
	for i, id := range []string{"1", "-3", "=1+1", "#4", "'a", `a,"b"`, "null", "Total", "Tür 3", "1E5", "id", "123456789012345678901"} {
		landmarks = append(landmarks, localization.Landmark{ID: id, X: 5412345.678901, Y: -1.234, Z: float64(i), Sigma: 0.01, Yaw: -1.5 * float64(i%2), HasYaw: i%3 > 0 || i%2 > 0})
	}
	roundTrip(t, landmarks)
}

func TestIDsStayTextInASpreadsheet(t *testing.T) {
	var text strings.Builder
	if err := WriteCSV(&text, []localization.Landmark{{ID: "-3"}, {ID: "=A1"}, {ID: "@x"}, {ID: "1-2"}, {ID: "123456789012"}}); err != nil {
		t.Fatal(err)
	}
	if want := "id,x,y\n-3,0,0\n'=A1,0,0\n'@x,0,0\n'1-2,0,0\n'123456789012,0,0\n"; text.String() != want {
		t.Errorf("got\n%s", &text)
	}
}

func FuzzMap(f *testing.F) {
	for _, s := range slices.Concat(sameMap, foreignMaps) {
		f.Add(IsYAML(s.name), s.text)
	}
	f.Fuzz(func(t *testing.T, isYAML bool, text string) {
		name := map[bool]string{false: "m.csv", true: "m.yaml"}[isYAML]
		if got, err := parse(strings.NewReader(text), name, flatEarth); err == nil {
			roundTrip(t, got.landmarks)
		} else if !strings.HasPrefix(err.Error(), name+":") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		landmarks := make([]localization.Landmark, count)
		for i := range landmarks {
			landmarks[i] = localization.Landmark{ID: fmt.Sprint(i), X: float64(i%300) * 1.237, Y: float64(i/300) * 2.11}
		}
		for name, write := range writers {
			var text bytes.Buffer
			if err := write(&text, landmarks); err != nil {
				b.Fatal(err)
			}
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				for b.Loop() {
					if _, err := parse(bytes.NewReader(text.Bytes()), name, flatEarth); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
