package check

import (
	"fmt"
	"math"
	"slices"

	"landmark_ekf/internal/lineedit"
	"landmark_ekf/internal/mapfile"
)

// mapUnit is a unit that maps are made in by mistake. A factor within tolerance of it is taken for it.
type mapUnit struct {
	word              string
	metres, tolerance float64
}

var (
	millimetres = mapUnit{"millimetres", 0.001, 0.2}
	// A wrong size of tag can give any small factor, so feet must fit closely.
	mapUnits = []mapUnit{millimetres, {"centimetres", 0.01, 0.2}, {"inches", 0.0254, 0.1}, {"feet", 0.3048, 0.05}}
)

func (q *inquiry) mapUnitFinding(severity Severity, verb string, unit mapUnit, evidence string) Finding {
	return Finding{severity, LengthUnit, fmt.Sprintf("The map %s in %s", verb, unit.word), evidence,
		fmt.Sprintf("Give the lengths in %s in metres. The header of a CSV file may state their unit instead.", q.mapPath()),
		q.changeMap(func(e mapfile.Editor) []lineedit.Edit { return e.Scale(unit.metres) })}
}

// blameUnlikelyMap takes a map in an unlikely unit for the cause of the errors among the findings from an index on.
func (x *examination) blameUnlikelyMap(from int) {
	cause := slices.IndexFunc(x.findings[:from], func(f Finding) bool { return f.Fault == LengthUnit })
	effect := slices.IndexFunc(x.findings[from:], func(f Finding) bool { return f.Severity == Error })
	if cause >= 0 && effect >= 0 {
		x.findings[cause].Severity = Error
		x.findings[cause].Evidence += " " + Sentence(x.findings[from+effect].Title)
		x.findings = x.findings[:from]
	}
}

// wrongMapScale reports a map whose distances are longer by a factor than a sensor sees them.
func (x *examination) wrongMapScale(sensor int, factor float64, evidence string) {
	// This replaces what was guessed from the map alone.
	x.findings = slices.DeleteFunc(x.findings, func(f Finding) bool { return f.Fault == LengthUnit && f.Severity == Warning })
	for _, unit := range mapUnits {
		if math.Abs(factor*unit.metres-1) < unit.tolerance {
			x.blame(sensor, x.mapUnitFinding(Error, "is", unit, evidence))
			return
		}
	}
	x.blame(sensor, Finding{Severity: Error, Fault: LengthUnit, Title: fmt.Sprintf("The map and sensor %s differ in scale", x.name(sensor)), Evidence: evidence,
		Remedy: fmt.Sprintf("Give %s in metres. If it is, check the size of tag that the detector assumes.", x.mapPath())})
}
