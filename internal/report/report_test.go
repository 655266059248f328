package report

import (
	"fmt"
	"html"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"landmark_ekf/internal/mapfile"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/safefile"
	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/sim/simbag"
	"landmark_ekf/internal/testenv"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

var warehouse = testenv.Root("bags", "warehouse")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func simulated(t *testing.T, scenario sim.Scenario) string {
	folder := filepath.Join(t.TempDir(), "run")
	return must(folder, simbag.Write(folder, scenario))
}

// trial is a replay of a folder as the simulator writes it.
type trial struct {
	folder     string
	parameters []string
	noTruth    bool
	rename     string // goes before the id of every sighting and the name of every topic
}

func (c trial) render() (string, *Recorder) {
	args := params.Arguments{Sources: []params.Source{{File: filepath.Join(c.folder, simbag.ParamsFile)}}}
	for _, parameter := range c.parameters {
		args.Sources = append(args.Sources, params.Source{Assignment: parameter})
	}
	set := must(params.Load(args))
	var options replay.Options
	var outcome replay.Outcome
	var track truth.Track
	recorder := Record(&options)
	outcome.Watch(&options)
	options.Measurement = replay.Both(func(m localization.Measurement) {
		if sightings, ok := m.Reading.(*localization.Sightings); ok {
			for i := range sightings.List {
				sightings.List[i].ID = c.rename + sightings.List[i].ID
			}
		}
	}, options.Measurement)
	playback := must(replay.Open(filepath.Join(c.folder, simbag.BagFolder), set.Setup, options))
	for _, topic := range playback.Bag.Topics() {
		topic.Name = c.rename + topic.Name
	}
	if !c.noTruth {
		track = must(truth.Read(filepath.Join(c.folder, simbag.TruthFile)))
		outcome.Scorer = truth.NewScorer(track)
	}
	recorder.Watch(playback, track)
	must(0, playback.Play())
	var page strings.Builder
	must(0, recorder.Write(&page, Facts{Outcome: &outcome, Parameters: set, Version: "(devel)"}))
	return page.String(), recorder
}

// renamedMap writes the warehouse's map with a prefix on each id, and returns the parameter that names it.
func renamedMap(t *testing.T, prefix string) string {
	text := "id,x,y\n"
	for _, row := range strings.Fields(string(must(os.ReadFile(filepath.Join(warehouse, simbag.MapFile)))))[1:] {
		cells := strings.Split(row, ",")
		text += fmt.Sprintf("\"%s\",%s,%s\n", strings.ReplaceAll(prefix+cells[0], `"`, `""`), cells[1], cells[2])
	}
	path := filepath.Join(t.TempDir(), "map.csv")
	return "landmark_map:=" + must(path, os.WriteFile(path, []byte(text), 0o666))
}

// changed simulates 40 s of a scenario, after a change.
func changed(t *testing.T, name string, change func(*sim.Scenario)) string {
	s := sim.Named(name)
	s.Duration = 40
	change(&s)
	return simulated(t, s)
}

// blackout is a run in which every sensor is silent from 15 to 25 s.
func blackout(t *testing.T) trial {
	return trial{folder: changed(t, "room", func(s *sim.Scenario) {
		silence := []sim.Window{{From: 15, To: 25}}
		s.Odometry.Dropouts, s.IMU.Dropouts, s.Detectors[0].Dropouts = silence, silence, silence
	})}
}

func kidnap(t *testing.T) trial {
	return trial{folder: changed(t, "kidnap", func(s *sim.Scenario) { s.Kidnaps[0].At = 20 })}
}

// inMillimetres is the warehouse with its map in that unit.
func inMillimetres(t *testing.T) trial {
	landmarks := slices.Clone(must(mapfile.Read(filepath.Join(warehouse, simbag.MapFile))).Landmarks())
	for i := range landmarks {
		landmarks[i].X, landmarks[i].Y = 1000*landmarks[i].X, 1000*landmarks[i].Y
	}
	path := filepath.Join(t.TempDir(), "map.csv")
	must(0, safefile.Write(path, func(w io.Writer) error { return mapfile.WriteCSV(w, landmarks) }))
	return trial{folder: warehouse, parameters: []string{"landmark_map:=" + path}}
}

// told is a run, with a pattern for the text at the top of its page.
type told struct {
	trial
	says string
}

func everyKindOfRun(t *testing.T) map[string]told {
	return map[string]told{
		"healthy":     {trial{folder: warehouse}, `^The robot was localized to about.* 100 % .*worst error, at \d+\.\d+ s`},
		"no truth":    {trial{folder: warehouse, noTruth: true}, `the filter's own estimate`},
		"tunnel":      {trial{folder: simulated(t, sim.Named("tunnel"))}, `It drove by dead reckoning for.* fixes used`},
		"no map":      {trial{folder: warehouse, parameters: []string{"landmark_map:=''", "initial_pose:=[]", "sensors.landmarks.enabled:=false"}, noTruth: true}, `^This is dead reckoning`},
		"other ids":   {trial{folder: warehouse, parameters: []string{renamedMap(t, "other"), "initial_pose:=[]"}}, `^Ids are seen that are not in the map.*never localized.*has a pose 0 %`},
		"flipped":     {trial{folder: warehouse, parameters: []string{"sensors.landmarks.clockwise:=true"}}, `^The bearings of sensor landmarks are flipped.*-p sensors.landmarks.clockwise:=false`},
		"millimetres": {inMillimetres(t), `^The map is in millimetres.*map.csv:1 with id,x \(mm\),y \(mm\).*too little to judge.*has truth 100 % of 918 sightings used 0 %$`},
		"kidnap":      {kidnap(t), `^The pose jumped: the robot was found elsewhere.*wrong by \d.\d\d m`},
		"blackout":    {blackout(t), `^The robot had a pose for only [78]\d %`},
	}
}

var markup = regexp.MustCompile(`<[^>]*>`)

// between returns the text of a page between two marks, with single spaces.
func between(page, from, to string) string {
	_, part, _ := strings.Cut(page, from)
	part, _, _ = strings.Cut(part, to)
	_, part, _ = strings.Cut(part, ">")
	return strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(part, " "))), " ")
}

func TestTheVerdictSaysWhatHappened(t *testing.T) {
	for name, c := range everyKindOfRun(t) {
		page, _ := c.render()
		if top := between(page, `id="verdict"`, "</section>"); !regexp.MustCompile(c.says).MatchString(top) {
			t.Errorf("%s: the top of the page does not match %q:\n%s", name, c.says, top)
		}
	}
}

func TestTheTablesAddUp(t *testing.T) {
	_, r := trial{folder: warehouse, parameters: []string{"initial_pose:=[]"}}.render()
	table, sensor := r.landmarkTable(), r.sensorRows()[2]
	if sensor.Searched == 0 || sensor.Refused == 0 || sensor.Used+sensor.Searched+sensor.Refused != sensor.Readings || table.All != sensor.Counts {
		t.Errorf("the sensor has %+v, and the landmarks %+v", sensor.Counts, table.All)
	}
	if rest := table.Others; rest.Used != 0 || rest.Searched < 0 || rest.Refused < 0 {
		t.Errorf("no landmark accounts for %+v", rest)
	}
}

func TestAnHourAmongManyLandmarksStaysSmallAndKeepsItsGap(t *testing.T) {
	scenario := sim.Named("room")
	scenario.Duration, scenario.Step, scenario.IMU = 3600, 0.05, nil
	scenario.Odometry.Dropouts = []sim.Window{{From: 2000, To: 2001}}
	folder := simulated(t, scenario)
	file := must(os.OpenFile(filepath.Join(folder, simbag.MapFile), os.O_APPEND|os.O_WRONLY, 0))
	for i := range 20000 {
		fmt.Fprintf(file, "far%d,%d,%d\n", i, 100+i%200, 100+i/200)
	}
	file.Close()

	page, recorder := trial{folder: folder}.render()
	if len(page) > 3e6 {
		t.Errorf("the report takes %d bytes", len(page))
	}
	plots := recorder.plots(false)
	if times := plots.Track["t"]; len(times) < maxPoses/2 || times[0] > 1 || times[len(times)-1] < 3599 {
		t.Errorf("%d poses are drawn, from %v to %v s", len(times), times[0], times[len(times)-1])
	}
	if gaps := plots.Sensors[0].Gaps; len(gaps) != 1 || math.Abs(gaps[0][0]-2000) > 0.1 || math.Abs(gaps[0][1]-2001) > 0.1 {
		t.Errorf("the odometry's gaps are %v", gaps)
	}
	if len(plots.Landmarks) != maxLandmarks || !plots.Landmarks[scenario.Landmarks.Scatter-1].Seen {
		t.Error("the landmarks that were seen are not all drawn")
	}
}
