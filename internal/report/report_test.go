package report

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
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
	options.Estimate = replay.Both(options.Estimate, outcome.Add)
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

func verdictTrials(t *testing.T) map[string]trial {
	return map[string]trial{
		"The robot was localized to about":    {folder: warehouse},
		"the filter&#39;s own estimate":       {folder: warehouse, noTruth: true},
		"It drove by dead reckoning for":      {folder: simulated(t, sim.Named("tunnel"))},
		"This is dead reckoning":              {folder: warehouse, parameters: []string{"landmark_map:=''", "initial_pose:=[]", "sensors.landmarks.enabled:=false"}, noTruth: true},
		"The robot was never localized":       {folder: warehouse, parameters: []string{renamedMap(t, "other"), "initial_pose:=[]"}},
		"sensors.landmarks.clockwise:=false":  {folder: warehouse, parameters: []string{"sensors.landmarks.clockwise:=true"}},
		"was lost one time, and found itself": {folder: simulated(t, sim.Named("kidnap")), noTruth: true},
	}
}

func TestTheVerdictSaysWhatHappened(t *testing.T) {
	for want, c := range verdictTrials(t) {
		page, _ := c.render()
		_, top, _ := strings.Cut(page, `id="verdict"`)
		if top, _, _ = strings.Cut(top, `id="map"`); !strings.Contains(top, want) {
			t.Errorf("the top of the page does not say %q:\n%s", want, top)
		}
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
