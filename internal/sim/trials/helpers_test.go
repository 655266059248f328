package trials

import (
	"math"
	"reflect"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

func run(t *testing.T, scenario sim.Scenario, trial sim.Trial) sim.Result {
	t.Helper()
	result, err := sim.Run(scenario, trial)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func seeded(name string, seed uint64) sim.Scenario {
	scenario := sim.Named(name)
	scenario.Seed = seed
	return scenario
}

func parse(t *testing.T, text string) sim.Scenario {
	t.Helper()
	scenario, err := sim.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return scenario
}

func noStart(config *localization.Config) { config.InitialPose = nil }

// exactCalibration tells the estimator that every calibration value is right as given.
func exactCalibration(config *localization.Config) {
	config.SelfCalibration = false
	for _, s := range config.Sensors {
		settings := reflect.ValueOf(s.Model).Elem()
		for _, field := range reflect.VisibleFields(settings.Type()) {
			if prior, ok := reflect.TypeAssert[*localization.Prior](settings.FieldByIndex(field.Index).Addr()); ok {
				prior.Sigma = 0
			}
		}
	}
}

// pool scores several runs as one.
type pool struct{ poses, position, heading, spread, inside float64 }

func (p *pool) add(score truth.Score) {
	n := float64(score.Poses)
	p.poses += n
	p.position += n * score.Position * score.Position
	p.heading += n * score.Heading * score.Heading
	p.spread += n * score.Spread * score.Spread
	p.inside += n * score.In95
}

func (p *pool) positionRMSE() float64 { return math.Sqrt(p.position / p.poses) }
func (p *pool) headingRMSE() float64  { return math.Sqrt(p.heading / p.poses) }
func (p *pool) spreadRatio() float64  { return math.Sqrt(p.spread / p.position) }
func (p *pool) in95() float64         { return p.inside / p.poses }

// within logs a figure, and fails the test unless it is a number from low to high.
func within(t *testing.T, what string, figure, low, high float64) {
	t.Helper()
	if figure >= low && figure <= high {
		t.Logf("%s: %.4g", what, figure)
	} else {
		t.Errorf("%s: %.4g, want %.4g to %.4g", what, figure, low, high)
	}
}

func learnt(t *testing.T, result sim.Result, name string) localization.Learnt {
	t.Helper()
	for _, value := range result.Estimator.Calibration() {
		if value.Name == name {
			return value
		}
	}
	t.Fatalf("the estimator has not learnt %s", name)
	return localization.Learnt{}
}
