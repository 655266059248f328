package check_test

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"landmark_ekf/internal/check"
	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/sim/simbag"
)

var instruction = regexp.MustCompile(`^  (?:(Replace|Below) (.+?):(\d+)(?:-(\d+))?(?: with|, add)|At the end of the command line, add)$`)

// paste does what the printed findings say, from top to bottom, as a user would. It returns the assignments of the flags to add.
func paste(t *testing.T, findings []check.Finding) (assignments []string) {
	t.Helper()
	printed, pasted := strings.Split(text(findings), "\n"), 0
	for i, line := range printed {
		parts := instruction.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		pasted++
		rest := printed[i+1:]
		lines := rest[:slices.IndexFunc(rest, func(line string) bool { return line == "" || instruction.MatchString(line) })]
		if parts[1] == "" {
			words := must(exec.Command("sh", "-c", `printf '%s\n' `+lines[0]).Output())
			assignments = append(assignments, strings.TrimSpace(strings.TrimPrefix(string(words), "-p\n")))
			continue
		}
		from := must(strconv.Atoi(parts[3]))
		to := from
		if parts[4] != "" {
			to = must(strconv.Atoi(parts[4]))
		}
		if parts[1] == "Replace" {
			from--
		}
		save(parts[2], strings.Join(slices.Replace(strings.Split(contents(parts[2]), "\n"), from, to, lines...), "\n"))
	}
	if pasted == 0 {
		t.Errorf("there is nothing to paste in\n%s", text(findings))
	}
	return assignments
}

func contents(path string) string { return string(must(os.ReadFile(path))) }

func save(path, text string) string { return must(path, os.WriteFile(path, []byte(text), 0o600)) }

// Landmark 2 is really at (4, -3), and 5 at (0, 4).
func TestLinesForTheMapCureItInEveryLayout(t *testing.T) {
	s := sim.Named("room")
	s.Duration, s.Detectors[0].MaxRange = 30, 20
	s.Landmarks = sim.Landmarks{List: []sim.Landmark{{ID: 1, X: -4, Y: -3}, {ID: 2, X: 4, Y: -3}, {ID: 3, X: 6, Y: 2}, {ID: 4, X: -6, Y: 2}, {ID: 5, Y: 4}, {ID: 6, Y: -5}}}
	run := simulate(t, s)
	wrong := []string{"error moved-landmark", "warning unknown-ids"}
	millimetres := []string{"error length-unit"}
	for name, c := range map[string]struct {
		text, keeps string
		want        []string
	}{
		"plain.csv":       {"id,x,y\n1,-4,-3\n2,5.6,-3.5\n3,6,2\n4,-6,2\n6,0,-5", "", wrong},
		"spreadsheet.csv": {"Site 4\r\nnote;Y (cm);name;X (cm)\r\n;-300,0;1;-400\r\n\"by the; door\";-350,5;002;560\r\n;200;3;600\r\n;200;4;-600\r\n;-500;6;0\r\n\r\n# end\r\n", `"by the; door"`, wrong},
		"tabs.tsv":        {"id\tx\ty\tz\n1\t-4\t-3\t\n2\t5.6\t-3.5\t0.0\n3\t6\t2\n4\t-6\t2\n6\t0\t-5\n", "", wrong},
		"spaces.txt":      {"# id size x y\n1 a -4 -3\n2 b 5.6 -3.5\n3 c 6 2\n4 d -6 2\n6 e 0 -5\n", "2 b ", wrong},
		"list.yaml":       {"landmarks:\n  - {id: 1, x: -4, y: -3}\n  - {id: 2, note: é, x: 5.6, y: '-3.5'} # door\n  - {id: 3, x: 6, y: 2}\n  - {id: 4, x: -6, y: 2}\n  - {id: 6, x: 0, y: -5}\nsite: 4\n", "# door", wrong},
		"block.yaml":      {"- id: 1\n  x: -4\n  y: -3\n- id: 2\n  x: 5.6\n  size: 9\n  y: -3.5\n- {id: 3, x: 6, y: 2}\n- {id: 4, x: -6, y: 2}\n- id: 6\n  x: 0\n  y: -5\n", "size: 9", wrong},
		"parallel.yaml":   {"landmarks:\n  id: [1, 2, 3, 4, 6]\n  x: [-4, 5.6, 6,\n      -6, 0]\n  y: [-3, -3.5, 2, 2, -5]\n  z: [0, 0, 0, 0, 0]\n", "", wrong},
		"columns.yaml":    {"id:\n- 1\n- 2\n- 3\n- 4\n- 6\nx:\n- -4\n- 4.0\n- 6\n- -6\n- 0\ny: [-3, -3, 2, 2, -5]\n", "", wrong[1:]},
		"map.json":        {`[{"id": 1, "x": -4, "y": -3}, {"id": 2, "x": 5.6, "y": -3.5}, {"id": 3, "x": 6, "y": 2}, {"id": 4, "x": -6, "y": 2}, {"id": 6, "x": 0, "y": -5}]`, `"id": 5`, wrong},
		"mm.csv":          {"id,x,y\n1,-4000,-3000\n2,4000,-3000\n3,6000,2000\n4,-6000,2000\n5,0,4000\n6,0,-5000\n", "x (mm)", millimetres},
		"mm.yaml":         {"id: [1, 2, 3, 4, 5, 6]\nx: [-4000, 4000, 6000, -6000, 0, 0]\ny: [-3000, -3000, 2000, 2000, 4000, -5000]\n", "", millimetres},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			use := "landmark_map:=" + save(run.file(name), c.text)
			findings := run.check(t, use)
			expect(t, findings, "", c.want...)
			paste(t, findings)
			expect(t, run.check(t, use), "")
			if after := contents(run.file(name)); !strings.Contains(after, c.keeps) {
				t.Errorf("%q is not in\n%s", c.keeps, after)
			}
		})
	}
}

func TestLinesForParametersCureThemInEveryLayout(t *testing.T) {
	s := sim.Named("room")
	s.Duration, s.IMU.GyroScale = 20, -degrees
	run := simulate(t, s)
	const head = "ekf_node:\n  ros__parameters:\n    landmark_map: landmarks.csv\n"
	for name, c := range map[string]struct{ text, pattern string }{
		"unset":   {head + "other_node:\n  ros__parameters:\n    rate: 3\n", `Below .*:3, add\n    sensors.imu.clockwise: true\n`},
		"nested":  {head + "    sensors:\n      imu:\n        clockwise: false  # as sold\n        angle_unit: 'rad'\n", `Replace .*:6 with\n        clockwise: true  # as sold\n`},
		"flow":    {head + "    sensors: {imu: {clockwise: false, angle_unit: rad}}\n", `clockwise: true, angle_unit: deg`},
		"dotted":  {head + "    sensors.imu.clockwise: false", `Replace`},
		"braces":  {"/**: {ros__parameters: {landmark_map: landmarks.csv}}\n", `Replace`},
		"ros1":    {"landmark_map: landmarks.csv\n", `add\nsensors.imu.clockwise: true`},
		"aliased": {head + "    publish_odom_tf: &no false\n    sensors: {imu: {clockwise: *no}}\n", `command line, add\n-p sensors.imu.clockwise:=true`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file, bag := save(run.file(name+".yaml"), c.text), run.file(simbag.BagFolder)
			findings := examine(t, bag, load(file))
			expect(t, findings, c.pattern, "error degrees", "error flipped")
			flags := paste(t, findings)
			expect(t, examine(t, bag, load(file, flags...)), "")
		})
	}
}

func TestAListOnSeveralLinesIsReplacedWhole(t *testing.T) {
	s := sim.Named("room")
	s.Duration = 30
	run := simulate(t, s)
	file := save(run.file(simbag.ParamsFile), contents(run.file(simbag.ParamsFile))+"    sensors.landmarks.mount:\n    - 0.15\n    - 0.0\n    - 0.0\n    - 0.0\n    - 0.0\n    - 3.1416\n    history: 5.0\n")
	findings := run.check(t)
	expect(t, findings, `Replace .*:\d+-\d+ with\n    sensors.landmarks.mount: \[0.15, `, "error turned-mount")
	paste(t, findings)
	if expect(t, run.check(t), ""); !strings.HasSuffix(contents(file), "]\n    history: 5.0\n") {
		t.Errorf("the file is now\n%s", contents(file))
	}
}
