// Package check names what is wrong with a set-up, with its evidence and the line to change.
//
// Units, signs and clocks are judged from the raw readings against each other, never from the estimate that they spoil.
// What became of the run is taken from the node: its refusals, its events and its suspects.
// A fault is reported once, and not again through its effects. Memory does not grow with the length of a bag.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"landmark_ekf/internal/lineedit"
	"landmark_ekf/internal/params"
)

// Severity says how much a finding matters.
type Severity uint8

// The severities.
const (
	Note    Severity = iota // nothing is wrong
	Warning                 // the node copes, at some cost
	Error                   // poses are wrong or missing, or an input is of no use
)

func (s Severity) String() string { return [...]string{"note", "warning", "error"}[s] }

// Fault is the stable name of a kind of finding. docs/troubleshooting.md lists them.
type Fault string

// The faults.
const (
	BadParameters  Fault = "parameters"
	BadMap         Fault = "map"
	MissingTopic   Fault = "topic"
	BadTransform   Fault = "transform"
	BadSensor      Fault = "sensor"
	DamagedBag     Fault = "bag"
	Degrees        Fault = "degrees"
	Flipped        Fault = "flipped"
	LengthUnit     Fault = "length-unit"
	OpticalAxes    Fault = "optical-axes"
	TurnedMount    Fault = "turned-mount"
	ClockOffset    Fault = "clock-offset"
	Gaps           Fault = "gaps"
	Late           Fault = "late"
	DeadTwist      Fault = "dead-twist"
	WrongTwist     Fault = "wrong-twist"
	Spikes         Fault = "spikes"
	OdometryReset  Fault = "odometry-reset"
	WheelSlip      Fault = "wheel-slip"
	UnknownIDs     Fault = "unknown-ids"
	MovedLandmark  Fault = "moved-landmark"
	FewLandmarks   Fault = "few-landmarks"
	HeadingOffset  Fault = "heading-offset"
	Heights        Fault = "heights"
	Slipped        Fault = "slipped"
	Moved          Fault = "moved"
	FoundElsewhere Fault = "found-elsewhere"
	SetAside       Fault = "set-aside"
	MapYaws        Fault = "map-yaws"
	MostlyRefused  Fault = "refused"
	MostlyPoseless Fault = "no-pose"
)

// Finding is one fault. Its texts are plain, and may hold names from the bag.
type Finding struct {
	Severity                Severity
	Fault                   Fault
	Title, Evidence, Remedy string
	Changes                 []Change
}

// Count returns how many findings are at least this severe.
func Count(findings []Finding, severity Severity) (count int) {
	for _, f := range findings {
		if f.Severity >= severity {
			count++
		}
	}
	return count
}

// inquiry gathers the findings about one set-up.
type inquiry struct {
	set      *params.Set
	findings []Finding
	texts    map[string]lineedit.Text // the files of the set-up, by path
}

func newInquiry(set *params.Set) inquiry { return inquiry{set: set, texts: map[string]lineedit.Text{}} }

func (q *inquiry) add(f Finding) { q.findings = append(q.findings, f) }

// conclude returns the findings, worst first. Among equals, a cause comes before its effects.
func (q *inquiry) conclude() []Finding {
	q.spellChanges()
	slices.SortStableFunc(q.findings, func(a, b Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	return q.findings
}

func (q *inquiry) name(sensor int) string { return q.set.Setup.Sensors[sensor].Name }

// given returns the value that the set-up gives to a sensor's parameter, or 0 where it has no such parameter.
func (q *inquiry) given(sensor int, name string) float64 {
	parameter, _ := q.set.Get(params.SensorParameter(q.name(sensor), name))
	return parameter.Value.Double
}

func (q *inquiry) mapPath() string {
	parameter, _ := q.set.Get(params.LandmarkMap)
	return parameter.Value.String
}

// maxListed bounds the items of one finding, and the findings of one kind.
const maxListed = 8

func list(items []string) string {
	if len(items) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxListed], ", "), len(items)-maxListed)
	}
	return strings.Join(items, ", ")
}

func percent(part, whole int) string { return fmt.Sprintf("%.0f %%", 100*float64(part)/float64(whole)) }

func counted(count int, noun string) string { return english.Plural(count, noun, "") }

// Sentence gives a phrase its capital and its full stop.
func Sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	return strings.ToUpper(phrase[:1]) + strings.TrimSuffix(phrase[1:], ".") + "."
}
